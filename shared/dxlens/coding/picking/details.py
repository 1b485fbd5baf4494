"""Gives each finding the code that its details call for, and the step that says why."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from dxlens.api.predictions import Step
from dxlens.coding.code_groups import CATEGORY_LENGTH
from dxlens.coding.details.clauses import Word
from dxlens.coding.details.scope import Scope
from dxlens.coding.details.sides import SidesOfSites
from dxlens.coding.details.thesaurus import Words, thesaurus, words
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.findings import Finding
from dxlens.coding.picking.descriptions import describe_title
from dxlens.coding.picking.episodes import episode_for, episode_of
from dxlens.coding.picking.picker import Picked, Picker
from dxlens.coding.picking.redirects import redirect_for
from dxlens.coding.picking.statement import NO_WORDS, Statement
from dxlens.coding.picking.stating import NO_SITE, needs_a_site, statements_of
from dxlens.coding.profiles import Profile
from dxlens.nlp.reading import Assertion, Section

_NOT_DIAGNOSED = (Assertion.NEGATED, Assertion.HYPOTHETICAL)
_QUOTED = 6


@rule("I.B.2")
def pick_codes(encounter: Encounter) -> None:
    """Code each finding to the highest specificity that its details allow."""
    sides = cache(SidesOfSites)
    for finding in encounter.findings:
        if finding.mention.assertion not in _NOT_DIAGNOSED:
            finding.scope = Scope(finding, encounter.inpatient)
    for finding in encounter.findings:
        if (scope := finding.scope) is None:
            continue
        if needs_a_site(finding.named):
            _look_back_for_a_site(scope)
        picked = pick_for(encounter, finding, scope)
        if sites := _sites_without_a_side(encounter.picker, picked[0], scope):
            side = _side_beside(scope, sites) or sides(finding.note_text).side_of(sites)
            if side:
                scope.said[side.stem] = Word(side.stem, side.first, side.after, side.assertion)
                picked = pick_for(encounter, finding, scope)
        _record(finding, scope, picked + _implied(encounter.picker, finding, picked))


def pick_for(encounter: Encounter, finding: Finding, scope: Scope) -> list[Picked]:
    picker, named = encounter.picker, finding.named
    statement, for_index = statements_of(encounter, finding, scope)
    finding.statement = statement
    if redirect := redirect_for(named.default.code, statement, for_index.accompanying):
        phrase = statement.phrase & describe_title(picker.profiles[redirect.to].title).words
        picked = picker.pick(picker.profiles[redirect.to], statement._replace(phrase=phrase))
        return [each._replace(used=each.used | redirect.words) for each in picked]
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
    if not any(profile.implied for profile in stating):
        return []
    beside = {
        other.named.code[:CATEGORY_LENGTH]
        for other in finding.sentence.findings
        if other is not finding
    }
    implied = [
        code
        for profile in stating
        for code in profile.implied
        if code.code[:CATEGORY_LENGTH] not in beside
    ]
    own = finding.statement or Statement()
    statement = Statement(said=own.said | own.accompanying, denied=own.denied)
    return [picker.pick(code, statement)[0] for code in implied]


def _look_back_for_a_site(scope: Scope) -> None:
    """Take the knee of "Her left knee hurts. X-rays show osteoarthritis."."""
    known = thesaurus()
    lacks_site = scope.finding.is_vague or NO_SITE.search(scope.finding.code.title.lower())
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
    shared = any(
        other.stated or other.finding.named.code[0] == scope.finding.named.code[0]
        for other in scope.others
    )
    return side if near and (shared or side.noun in sites) else None


def _record(finding: Finding, scope: Scope, picked: list[Picked]) -> None:
    default = finding.named.default
    finding.codes = list(dict.fromkeys(each.profile for each in picked))
    for each in picked:
        if each.profile is default or each.profile in finding.named.implied:
            continue
        details = each.covers - describe_title(default.title).words - thesaurus().adjectives
        finding.steps[each.profile] = _step(scope, each, default)
        finding.includes += [
            other.finding
            for other in scope.others
            if not details.isdisjoint(word.stem for word in other.finding.words)
        ]


def _step(scope: Scope, picked: Picked, default: Profile) -> Step:
    deciding = picked.used - describe_title(default.title).words
    quotes = [*dict.fromkeys(mention.text for mention in scope.mentions(deciding))]
    if not quotes and deciding & words("female male newborn child adult"):
        return Step(
            "pick_codes", "I.B.2", f"For the patient's age and sex, it is {picked.profile.code}."
        )
    details = _listed(f"“{quote}”" for quote in quotes[:_QUOTED]) or "all that is said of it"
    return Step("pick_codes", "I.B.2", f"With {details}, it is {picked.profile.code}.")


def _listed(items: Iterable[str]) -> str:
    *others, last = [*items] or [""]
    return f"{', '.join(others)} and {last}" if others else last
