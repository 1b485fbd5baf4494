"""From a finding's scope to its statement: the words that may decide its code."""

from __future__ import annotations

import re
from functools import cache

from dxlens.coding.code_groups import CATEGORY_LENGTH, group
from dxlens.coding.details.clauses import Word
from dxlens.coding.details.scope import Relation, Scope
from dxlens.coding.details.thesaurus import Words, thesaurus, words
from dxlens.coding.encounter import Encounter
from dxlens.coding.findings import Finding
from dxlens.coding.picking.category import OTHER
from dxlens.coding.picking.picker import Picker
from dxlens.coding.picking.statement import NO_WORDS, Statement
from dxlens.coding.profiles import Kind, Profile
from dxlens.nlp.reading import Assertion, Section

NO_SITE = re.compile(r"unspecified (?:site|joint|body|part|limb|bone)|(?:site|region) unspecified")
# These conditions can be anywhere in the body, so any site near them is theirs.
_ANYWHERE = "L0 L89 L97 L98.4 M R20 R22 R52 S T07 T14 T2 T30"
_DIAGNOSING = (Section.NONE, Section.SUMMARY, Section.COMPLAINT, Section.REASONING)


def statements_of(
    encounter: Encounter, finding: Finding, scope: Scope
) -> tuple[Statement, Statement]:
    """All that is said of it, and the part of that which may lead to another category.

    That part is what stands beside the phrase, or is linked to it in so many words.
    """
    known, picker = thesaurus(), encounter.picker
    category = picker.category(finding.named.default.code)
    titles = category.words
    leads = picker.leads(finding.named, scope.phrase).words
    is_own = finding.mention.assertion is not Assertion.FAMILY
    said, close = _own_words(scope, titles, leads)
    # The routine examinations have a rule of their own for age.
    if is_own and finding.named.code not in group("Z00"):
        said |= encounter.patient.words
        close |= encounter.patient.words
    if scope.is_a_cause:
        said |= words("induced")

    accompanying, linked, causes = set[str](), set[str](), set(scope.cause_words)
    if causes <= titles - known.sites:
        said |= causes
    for other in scope.others:
        if not _bears_on_it(other, scope, titles):
            continue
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
        # "Bipolar disorder, depressed" is one condition, though it has two phrases.
        nouns = {word.stem for word in other.finding.words} - known.adjectives - known.empty
        listed = titles if other.stated else category.title_words
        apart = other.stated or other.finding.named.code[:CATEGORY_LENGTH] != category.code
        if other.finding.after != finding.first:
            listed -= known.sites
        if other.stated if other.finding.is_vague else apart and nouns <= listed:
            said |= nouns

    sites = close & known.sites
    if (
        sites
        and sites.isdisjoint(category.title_words)
        and NO_SITE.search(finding.named.default.title.lower())
    ):
        said |= words("other site")

    denied = frozenset(scope.denied.keys() - said)
    also_said, also_denied = known.opposites(said, denied)
    whole = Statement(
        scope.phrase,
        also_said | said,
        frozenset(accompanying),
        frozenset(causes),
        denied | also_denied,
    )
    return whole, whole._replace(said=also_said | close, accompanying=frozenset(linked))


def _own_words(scope: Scope, titles: Words, leads: Words) -> tuple[set[str], set[str]]:
    """Its words, and those close to it. The "moderate" of "moderate exercise" is neither."""
    known, anywhere = thesaurus(), needs_a_site(scope.finding.named)
    # In a narrative, a site that stands further off is mostly that of something else.
    stated = scope.finding.mention.section in _DIAGNOSING
    said, close = set(scope.phrase), set(scope.phrase)
    for stem, word in scope.said.items():
        noun = word.noun
        describes_it = (
            noun is None or noun in titles or noun in leads or noun in said or noun in known.empty
        )
        if (
            anywhere
            and (stated or stem in scope.close)
            and (stem in known.sites or stem in known.sides)
        ):
            said.add(stem)
            close.add(stem)
        elif describes_it or stem in scope.attributes or _is_side_of_it(word, scope, titles):
            said.add(stem)
            if stem in scope.close:
                close.add(stem)
    said.update(
        s for s in known.sides & scope.said.keys() if scope.said[s].noun in said & known.sites
    )
    # A clause that holds nothing but ICD's words is all one diagnosis.
    if not scope.in_clause.difference(titles, leads, known.empty, known.adjectives, scope.phrase):
        close |= said & scope.in_clause
    return said, close


def words_of_finding(finding: Finding, picker: Picker) -> Words:
    """Its phrase, its own adjectives and sites, and what its code's title says outright."""
    known, node = thesaurus(), picker.node(finding.named)
    said = set(_said_of(finding))
    if node and not finding.is_vague and finding.named.kind is not Kind.CIRCUMSTANCE:
        claimed = (choice for choice in node.title.claims if len(choice) == 1)
        said.update(NO_WORDS.union(*claimed) - known.adjectives, OTHER if node.is_other else ())
    return known.with_implied(said)


def _said_of(finding: Finding) -> Words:
    return frozenset(finding.scope.said if finding.scope else (word.stem for word in finding.words))


def _bears_on_it(other: Relation, scope: Scope, vocabulary: Words) -> bool:
    """Unless the note links the two, only what follows may describe it, and in its own terms.

    In a mere list, "subdural hemorrhage" is no hemorrhage of the ulcer before it.
    """
    if other.stated:
        return True
    if other.finding.first < scope.finding.first:
        return False
    known = thesaurus()
    nouns = {word.stem for word in other.finding.words if not word.implied}
    foreign = nouns.difference(known.adjectives, known.empty, scope.said, vocabulary)
    return not foreign and not _has_its_own_cause(other.finding, scope.finding)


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
    if word.stem not in known.sides:
        return False
    if word.noun not in known.sites:
        return word.stem in scope.close
    return not vocabulary.isdisjoint(known.with_implied([word.noun]))


@cache
def needs_a_site(named: Profile) -> bool:
    default = named.default
    vague = default.billable is False or bool(NO_SITE.search(default.title.lower()))
    return vague or named.code in group(_ANYWHERE)
