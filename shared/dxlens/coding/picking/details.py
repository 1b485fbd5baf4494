"""Gives each finding the code that its details call for, and the step that says why."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache

from dxlens.api.predictions import Step
from dxlens.coding.code_groups import group
from dxlens.coding.details.scope import Relation, Scope
from dxlens.coding.details.sentences import NoteText, Word
from dxlens.coding.details.sides import SidesOfSites
from dxlens.coding.details.thesaurus import Words, thesaurus, words
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.findings import Finding
from dxlens.coding.picking.descriptions import describe_title
from dxlens.coding.picking.descriptions import describe_title
from dxlens.coding.picking.episodes import episode_for, episode_of
from dxlens.coding.picking.picker import Picked, Picker
from dxlens.coding.picking.statement import NO_WORDS, Statement
from dxlens.coding.picking.tabular import OTHER
from dxlens.coding.profiles import Profile
from dxlens.nlp.reading import Assertion, Section

_NOT_DIAGNOSED = (Assertion.NEGATED, Assertion.HYPOTHETICAL)
_NO_SITE = re.compile(r"unspecified (?:site|joint|body|part|limb|bone)|(?:site|region) unspecified")
# These conditions can be anywhere in the body, so any site near them is theirs.
_ANYWHERE = "L0 L89 L97 L98.4 M R20 R22 R52 R58 R60 S T07 T14 T2 T30"
_QUOTED = 6


@rule("I.B.2")
def pick_codes(encounter: Encounter) -> None:
    """Code each finding to the highest specificity that its details allow."""
    sides = cache(SidesOfSites)
    for finding in encounter.findings:
        if finding.mention.assertion in _NOT_DIAGNOSED:
            continue
        scope = finding.scope = Scope(finding, encounter.inpatient)
        if _needs_a_site(finding.named):
            _look_back_for_a_site(scope)
        picked = pick_for(encounter, finding)
        if sites := _sites_without_a_side(encounter.picker, picked[0], scope):
            side = _side_beside(scope, sites) or sides(finding.note_text).side_of(sites)
            if side:
                scope.said[side.stem] = Word(side.stem, side.first, side.after, side.assertion)
                picked = pick_for(encounter, finding)
        _record(finding, scope, picked + _implied(encounter.picker, finding, picked))


def pick_for(encounter: Encounter, finding: Finding) -> list[Picked]:
    scope, picker, named = finding.scope, encounter.picker, finding.named
    assert scope is not None
    known, start = thesaurus(), picker.node(named)
    if start is None:
        return [Picked(named.default, NO_WORDS, NO_WORDS)]
    vocabulary = picker.category(start.code).words
    leads = picker.leads(named, scope.phrase)
    patient = NO_WORDS if finding.mention.assertion is Assertion.FAMILY else encounter.patient.words
    anywhere = _needs_a_site(named)

    said, close = set(patient), set(patient)
    for stem, word in scope.said.items():
        noun = word.noun
        describes_it = noun is None or noun in scope.phrase or noun in known.empty
        describes_it = describes_it or noun in vocabulary or noun in leads.words
        is_site = stem in known.sites or stem in known.sides
        if stem in scope.phrase or (describes_it and stem in scope.close) or (anywhere and is_site):
            close.add(stem)
        elif stem in known.adjectives and not describes_it and not _is_side_of_it(word, vocabulary):
            continue
        said.add(stem)

    accompanying, causes = set(), set(scope.cause_words)
    for other in scope.others:
        if _bears_on_it(other, scope, vocabulary, leads.words):
            its_words = words_of_finding(other.finding, picker)
            (causes if other.finding in scope.causes else accompanying).update(its_words)
            if other.finding.is_vague or (other.stated and other.finding in scope.causes):
                accompanying.update(its_words)
            # "Bipolar disorder, depressed" is one condition, though it has two phrases.
            nouns = {word.stem for word in other.finding.words} - known.adjectives - known.empty
            if (other.finding.is_vague and other.stated) or nouns <= vocabulary:
                said.update(nouns)
    denied = frozenset(scope.denied.keys() - said)
    also_said, also_denied = known.opposites(said, denied)
    statement = finding.statement = Statement(
        scope.phrase,
        also_said.union(said, words("induced") if scope.is_a_cause else NO_WORDS),
        frozenset(accompanying),
        frozenset(causes),
        denied | also_denied,
    )
    for_index = statement._replace(said=also_said.union(close))
    picked = picker.pick(named, statement, for_index)
    if any(episode_of(each.profile.code) for each in picked):
        episode, cues = episode_for(statement.said | statement.causes, scope.nearby)
        if episode:
            picked = picker.pick(named, statement, for_index, episode)
            return [each._replace(used=each.used | cues) for each in picked]
    return picked


def _implied(picker: Picker, finding: Finding, picked: list[Picked]) -> list[Picked]:
    """The codes that its phrase or its codes also state, each with its own details."""
    stating = dict.fromkeys((finding.named, *(each.profile for each in picked)))
    implied = [code for profile in stating for code in profile.implied]
    if not implied or not finding.statement:
        return []
    own = finding.statement
    statement = Statement(said=own.said | own.accompanying, denied=own.denied)
    return [picker.pick(code, statement)[0] for code in implied]


def words_of_finding(finding: Finding, picker: Picker) -> Words:
    """Its phrase, its own adjectives and sites, and what its code's title says outright."""
    known, node = thesaurus(), picker.node(finding.named)
    said = {word.stem for word in finding.words}
    for clause in finding.sentence.clauses:
        if clause.findings and clause.findings[-1] is finding:
            affirmed = (w for w in clause.words if w.assertion is finding.mention.assertion)
            said.update(word.stem for word in affirmed)
    if node and not finding.is_vague:
        claimed = (choice for choice in node.title.claims if len(choice) == 1)
        said.update(NO_WORDS.union(*claimed) - known.adjectives, OTHER if node.is_other else ())
    return known.with_implied(said)


def _bears_on_it(other: Relation, scope: Scope, *vocabularies: Words) -> bool:
    """In a mere list, "subdural hemorrhage" is no hemorrhage of the ulcer beside it."""
    if other.stated:
        return True
    known = thesaurus()
    nouns = {word.stem for word in other.finding.words if not word.implied}
    foreign = nouns.difference(known.adjectives, known.empty, scope.said, *vocabularies)
    return not foreign and not _has_its_own_cause(other.finding, scope.finding)


def _has_its_own_cause(other: Finding, finding: Finding) -> bool:
    scope = other.scope or Scope(other, inpatient=True)
    causes = [each for each in scope.causes if each.first > other.first]
    return finding in scope.not_causes or bool((causes or scope.cause_words) and finding not in causes)


def _is_side_of_it(word: Word, vocabulary: Words) -> bool:
    """A side holds unless it is that of a part of the body that the code knows nothing of."""
    known = thesaurus()
    if word.stem not in known.sides:
        return False
    return word.noun in known.sites and not vocabulary.isdisjoint(known.with_implied([word.noun]))


@cache
def _needs_a_site(named: Profile) -> bool:
    default = named.default
    vague = default.billable is False or bool(_NO_SITE.search(default.title.lower()))
    return vague or named.code in group(_ANYWHERE)


def _look_back_for_a_site(scope: Scope) -> None:
    """Take the knee of "Her left knee hurts. X-rays show osteoarthritis."."""
    known = thesaurus()
    lacks_site = scope.finding.is_vague or _NO_SITE.search(scope.finding.code.title.lower())
    if not lacks_site or not known.sites.isdisjoint(scope.said):
        return
    if scope.finding.mention.section is Section.SYSTEMS or scope.finding.code.minor:
        return
    for sentence in (scope.sentence, *scope.sentences_before()):
        named = (each for each in sentence.findings if each is not scope.finding)
        if all(each.code.minor or each.is_vague or each in scope.causes for each in named):
            said = [w for w in sentence.words if w.assertion is Assertion.PRESENT]
            if len({w.first for w in said if w.stem in known.sites}) == 1:
                scope.take(w for w in said if w.stem in known.sites or w.stem in known.sides)
                return


def _sites_without_a_side(picker: Picker, picked: Picked, scope: Scope) -> Words:
    """The sites of a code that has siblings for each side, when no side is said of it."""
    known, node = thesaurus(), picker.node(picked.profile)
    if node is None or not node.vague or not known.sides.isdisjoint(scope.said):
        return NO_WORDS
    category = picker.category(node.code)
    if category.words.isdisjoint(known.sides):
        return NO_WORDS
    literal = {stem for stem, word in scope.said.items() if not word.implied}
    return known.sites & (node.firm | literal)


def _side_beside(scope: Scope, sites: Words) -> Word | None:
    """The one side of its sentence, as in "fracture of the left tibia and fibula"."""
    known = thesaurus()
    said = [word for word in scope.sentence.words if word.assertion is not Assertion.NEGATED]
    sides = {word.stem: word for word in said if word.stem in known.sides}
    if len(sides) != 1:
        return None
    [side] = sides.values()
    near = side.noun in known.sites and not known.with_implied([side.noun]).isdisjoint(
        known.with_implied(sites)
    )
    shared = any(other.stated or other.finding.named.code[0] == scope.finding.named.code[0] for other in scope.others)
    return side if near and (shared or side.noun in sites) else None


def _record(finding: Finding, scope: Scope, picked: list[Picked]) -> None:
    default = finding.named.default
    finding.codes = list(dict.fromkeys(each.profile for each in picked))
    for each in picked:
        if each.profile is default or each.profile in finding.named.implied:
            continue
        details = each.covers - describe_title(default.title).words - thesaurus().adjectives
        finding.steps[each.profile] = _step(scope, each)
        finding.includes += [
            other.finding
            for other in scope.others
            if not details.isdisjoint(word.stem for word in other.finding.words)
        ]


def _step(scope: Scope, picked: Picked) -> Step:
    quotes = dict.fromkeys(mention.text for mention in scope.mentions(picked.used))
    details = _listed(f"“{quote}”" for quote in list(quotes)[:_QUOTED])
    unsaid = picked.used - scope.said.keys() - scope.phrase
    reason = details or ("the patient's age or sex" if unsaid else f"“{scope.finding.mention.text}”")
    return Step("pick_codes", "I.B.2", f"With {reason}, it is {picked.profile.code}.")


def _listed(items: Iterable[str]) -> str:
    *others, last = [*items] or [""]
    return f"{', '.join(others)} and {last}" if others else last
