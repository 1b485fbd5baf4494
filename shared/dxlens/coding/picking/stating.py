"""From a finding's scope to its statement: the words that may decide its code."""

from __future__ import annotations

from functools import cache

from dxlens.coding.code_groups import group
from dxlens.coding.details.clauses import Word
from dxlens.coding.details.scope import Relation, Scope
from dxlens.coding.details.thesaurus import NO_WORDS, Words, thesaurus, words
from dxlens.coding.encounter import Encounter
from dxlens.coding.findings import Finding
from dxlens.coding.notes import FAMILY
from dxlens.coding.picking.category import OTHER, Category
from dxlens.coding.picking.descriptions import describe_title
from dxlens.coding.picking.picker import Picker
from dxlens.coding.picking.statement import Statement
from dxlens.coding.profiles import Kind, Profile
from dxlens.nlp.reading import Section

# These conditions can be anywhere in the body, so any site near them is theirs.
_ANYWHERE = "L0 L89 L97 L98.4 M R20 R22 R52 S T07 T14 T2 T30"
_OF_SUBSTANCES, _MENTAL = group("F10-F19"), group("F01-F04 F2 F3 F4 F5 G47")
_DIAGNOSING = (Section.NONE, Section.SUMMARY, Section.COMPLAINT, Section.REASONING)


def statements_of(
    encounter: Encounter, finding: Finding, scope: Scope
) -> tuple[Statement, Statement]:
    """All that is said of it, and the part of that which may lead to another category.

    That part is what stands beside the phrase, or is linked to it in so many words.
    """
    known, picker, named = thesaurus(), encounter.picker, finding.named
    category = picker.category(named.default.category)
    said, close = _own_words(scope, category.words, picker.leads[named, scope.phrase].words)
    # The routine examinations have a rule of their own for age, and Q61's "adult" is a type.
    if finding.mention.assertion is not FAMILY and named.category not in ("Z00", "Q61"):
        said |= encounter.patient_words
        close |= encounter.patient_words
    if scope.is_a_cause:
        said |= words("induced")
    causes = frozenset(scope.cause_words)
    if causes and causes <= category.words and causes.isdisjoint(known.sites):
        said |= causes

    accompanying = linked = NO_WORDS
    bearing = [finding]
    for other in scope.others:
        if not _bears_on_it(other, scope, category.words):
            continue
        if any(_are_on_opposite_sides(each, other.finding) for each in bearing):
            continue
        bearing.append(other.finding)
        its_words = words_of_finding(other.finding, picker)
        accompanying |= its_words
        if other.stated:
            linked |= _said_of(other.finding)
        if other.finding in scope.causes:
            causes |= its_words
            if other.finding.named.code in group("B95-B97"):
                # The title's "pneumoniae" is the organism's name, and no pneumonia.
                organism = its_words - known.empty - words("pneumonia")
                said |= organism
                close |= organism
        said |= _details_in(other, finding, category)

    if named.default.lacks_a_site:
        sites = close & known.sites
        if sites and sites.isdisjoint(category.title_words):
            said |= words("other site")

    if len(said & known.sides) > 1 and _is_on_both_sides(named):
        said = said - known.sides | words("bilateral")

    denied = frozenset(scope.denied).difference(said) if scope.denied else NO_WORDS
    also_said, also_denied = known.opposites(said, denied)
    denied |= also_denied
    return (
        Statement(scope.phrase, also_said | said, accompanying, causes, denied),
        Statement(scope.phrase, also_said | close, linked, causes, denied),
    )


def _own_words(scope: Scope, titles: Words, leads: Words) -> tuple[set[str], set[str]]:
    """Its words, and those close to it. The "moderate" of "moderate exercise" is neither."""
    said, close = set(scope.phrase), set(scope.phrase)
    if len(scope.said) == len(said) and said.issuperset(scope.said):
        return said, close
    known, anywhere = thesaurus(), needs_a_site(scope.finding.named)
    sites, sides = known.sites, known.sides
    # In a narrative, a site that stands further off is mostly that of something else.
    stated = scope.finding.mention.section in _DIAGNOSING
    for stem, word in scope.said.items():
        noun = word.noun
        if anywhere and (stem in sites or stem in sides) and (stated or stem in scope.close):
            said.add(stem)
            close.add(stem)
        elif (
            noun is None
            or noun in titles
            or noun in leads
            or noun in said
            or noun in known.empty
            or stem in scope.attributes
            or (stem in sides and _is_side_of_it(word, scope, titles))
        ):
            said.add(stem)
            if stem in scope.close:
                close.add(stem)
    for side in sides:
        if side in scope.said and scope.said[side].noun in said & sites:
            said.add(side)
    # A clause that holds nothing but ICD's words is all one diagnosis.
    if (scope.in_clause - titles - leads - known.no_nouns) <= scope.phrase:
        close |= said & scope.in_clause
    return said, close


def _is_on_both_sides(named: Profile) -> bool:
    """Two sides in a phrase say so, unless its code tells of each, as those for blindness do."""
    return len(describe_title(named.title).words & thesaurus().sides) < 2


def _details_in(other: Relation, finding: Finding, category: Category) -> Words:
    """ "Bipolar disorder, depressed" is one condition, though it has two phrases."""
    known, phrase = thesaurus(), other.finding
    nouns = phrase.stems - known.no_nouns
    if phrase.is_vague:
        return nouns if other.stated else NO_WORDS
    if not other.stated and phrase.named.category == category.code:
        return NO_WORDS
    is_listed = nouns <= (category.words if other.stated else category.title_words)
    is_beside = phrase.after == finding.first
    return nouns if is_listed and (is_beside or nouns.isdisjoint(known.sites)) else NO_WORDS


def words_of_finding(finding: Finding, picker: Picker) -> Words:
    """Its phrase, its own adjectives and sites, and what its code's title says outright."""
    known, said = thesaurus(), _said_of(finding)
    if not finding.is_vague and finding.named.kind is not Kind.CIRCUMSTANCE:
        node = picker.node(finding.named)
        if node:
            said = said.union(node.outright - known.adjectives, OTHER if node.is_other else ())
    return known.with_implied(said)


def _said_of(finding: Finding) -> Words:
    return frozenset(finding.scope.said) if finding.scope else finding.stems


def _bears_on_it(other: Relation, scope: Scope, vocabulary: Words) -> bool:
    """Unless the note links the two, only what follows may describe it, and in its own terms.

    In a mere list, "subdural hemorrhage" is no hemorrhage of the ulcer before it.
    """
    if other.finding.named is scope.finding.named:
        return False  # "Mild NPDR OD and moderate NPDR OS": each has its own details.
    if other.stated:
        return True
    if other.finding.first < scope.finding.first:
        return False
    # That a substance caused a mental disorder is for the provider to say.
    if scope.finding.named.code in _OF_SUBSTANCES and other.finding.named.code in _MENTAL:
        return False
    known = thesaurus()
    nouns = {word.stem for word in other.finding.words if not word.implied}
    foreign = (nouns - known.no_nouns - vocabulary).difference(scope.said)
    return not foreign and not _has_its_own_cause(other.finding, scope.finding)


def _are_on_opposite_sides(one: Finding, other: Finding) -> bool:
    """What is found in the right eye says nothing of the left, and one code cannot mix them."""
    known, said = thesaurus(), (_said_of(one), _said_of(other))
    if {each & known.sides for each in said} != {words("left"), words("right")}:
        return False
    return one.named.category == other.named.category or bool(known.sites.intersection(*said))


def _has_its_own_cause(other: Finding, finding: Finding) -> bool:
    if (scope := other.scope) is None:
        return False
    causes = [each for each in scope.causes if each.first > other.first]
    return finding in scope.not_causes or bool(
        (causes or scope.cause_words) and finding not in causes
    )


def _is_side_of_it(word: Word, scope: Scope, vocabulary: Words) -> bool:
    """A side holds unless it is that of a part of the body that the code knows nothing of."""
    known = thesaurus()
    if word.noun not in known.sites:
        return word.stem in scope.close
    return not vocabulary.isdisjoint(known.with_implied([word.noun]))


@cache
def needs_a_site(named: Profile) -> bool:
    default = named.default
    return default.billable is False or default.lacks_a_site or named.code in group(_ANYWHERE)
