"""Gives each finding the code that its details call for, and the step that says why."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from operator import attrgetter

from dxlens.api.predictions import Step
from dxlens.coding.details.clauses import Word
from dxlens.coding.details.scope import Scope
from dxlens.coding.details.sides import SidesOfSites
from dxlens.coding.details.thesaurus import NO_WORDS, Words, thesaurus, words
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.findings import Finding
from dxlens.coding.notes import NEGATED, PRESENT
from dxlens.coding.picking.descriptions import describe_title
from dxlens.coding.picking.episodes import episode_for
from dxlens.coding.picking.picker import Picked, Picker
from dxlens.coding.picking.redirects import redirect_for
from dxlens.coding.picking.sites import at_each_site
from dxlens.coding.picking.statement import Statement
from dxlens.coding.picking.stating import needs_a_site, statements_of
from dxlens.coding.profiles import Profile
from dxlens.nlp.reading import Assertion, Section

_NOT_DIAGNOSED = (Assertion.NEGATED, Assertion.HYPOTHETICAL)
_QUOTED = 6
_EPISODE, _IMPLIED = attrgetter("profile.episode"), attrgetter("profile.implied")


@rule("I.B.2")
def pick_codes(encounter: Encounter) -> None:
    """Code each finding to the highest specificity that its details allow."""
    sides = cache(SidesOfSites)
    diagnosed = [f for f in encounter.findings if f.mention.assertion not in _NOT_DIAGNOSED]
    scopes = [Scope(finding, encounter.inpatient) for finding in diagnosed]
    for scope in scopes:
        scope.finding.scope = scope
    for finding, scope in zip(diagnosed, scopes, strict=True):
        if needs_a_site(finding.named):
            _look_back_for_a_site(scope)
        picked = pick_for(encounter, finding, scope)
        if sites := _sites_without_a_side(encounter.picker, picked[0], scope):
            side = _side_beside(scope, sites) or sides(finding.note_text).side_of(sites)
            if side:
                scope.said[side.stem] = Word(side.stem, side.first, side.after, side.assertion)
                picked = pick_for(encounter, finding, scope)
        if scope.further_sites:
            picked = at_each_site(encounter.picker, finding, picked, scope.further_sites)
        # Mostly the details change nothing, and the finding has its code already.
        if len(picked) > 1 or picked[0].profile is not finding.code or _implies(finding, picked):
            _record(finding, scope, picked + _implied(encounter.picker, finding, picked))


def pick_for(encounter: Encounter, finding: Finding, scope: Scope) -> list[Picked]:
    picker, named = encounter.picker, finding.named
    statement, for_index = statements_of(encounter, finding, scope)
    finding.statement = statement
    if redirect := redirect_for(named.default.code, statement, for_index.accompanying):
        phrase = statement.phrase & describe_title(picker.profiles[redirect.to].title).words
        picked = picker.pick(picker.profiles[redirect.to], statement.named_by(phrase))
        return _also_using(picked, redirect.words)
    picked = picker.pick(named, statement, for_index)
    if any(map(_EPISODE, picked)):
        episode, cues = episode_for(statement.said | statement.causes, scope.nearby)
        if episode:
            return _also_using(picker.pick(named, statement, for_index, episode), cues)
    return picked


def _also_using(picked: list[Picked], used: Words) -> list[Picked]:
    return [Picked(each.profile, each.used | used, each.covers) for each in picked]


def _implies(finding: Finding, picked: list[Picked]) -> bool:
    return bool(finding.named.implied) or any(map(_IMPLIED, picked))


def _implied(picker: Picker, finding: Finding, picked: list[Picked]) -> list[Picked]:
    """The codes that its phrase or its codes also state, each with its own details."""
    if not _implies(finding, picked):
        return []
    stating = dict.fromkeys((finding.named, *(each.profile for each in picked)))
    beside = {other.named.category for other in finding.sentence.findings if other is not finding}
    implied = [code for each in stating for code in each.implied if code.category not in beside]
    own = finding.statement or Statement()
    statement = Statement(said=own.said | own.accompanying, denied=own.denied)
    return [picker.pick(code, statement)[0] for code in implied]


def _look_back_for_a_site(scope: Scope) -> None:
    """Take the knee of "Her left knee hurts. X-rays show osteoarthritis."."""
    known = thesaurus()
    lacks_site = scope.finding.is_vague or scope.finding.code.lacks_a_site
    if not lacks_site or not known.sites.isdisjoint(scope.said):
        return
    if scope.finding.mention.section is Section.SYSTEMS or scope.finding.code.minor:
        return
    for sentence in (scope.sentence, *scope.sentences_before()):
        named = (each for each in sentence.findings if each is not scope.finding)
        if all(each.code.minor or each.is_vague or each in scope.causes for each in named):
            said = [w for w in sentence.words if w.assertion is PRESENT]
            if len({w.first for w in said if w.stem in known.sites}) == 1:
                scope.take(w for w in said if _places(w))
                return


def _places(word: Word) -> bool:
    """A site, a side, or which finger or toe it is."""
    known = thesaurus()
    return word.stem in known.sites or word.stem in known.sides or word.noun in words("finger toe")


def _sites_without_a_side(picker: Picker, picked: Picked, scope: Scope) -> Words:
    """The sites of a code that has siblings for each side, when no side is said of it."""
    known, node = thesaurus(), picker.node(picked.profile)
    if not (node and node.vague and node.category.has_sides and known.sides.isdisjoint(scope.said)):
        return NO_WORDS
    literal = {stem for stem, word in scope.said.items() if not word.implied}
    # A malleolus is no site of its own, but is on the side of its ankle.
    return known.sites & node.firm.union(
        literal, known.implied_by(frozenset(literal - known.sites))
    )


def _side_beside(scope: Scope, sites: Words) -> Word | None:
    """The one side of its sentence, as in "fracture of the left tibia and fibula"."""
    known = thesaurus()
    said = [word for word in scope.sentence.words if word.assertion is not NEGATED]
    sides = {word.stem: word for word in said if word.stem in known.sides}
    if len(sides) != 1:
        return None
    [side] = sides.values()
    if _shares_a_noun_with(side, scope):
        return side
    near = side.noun in known.sites and not known.with_implied([side.noun]).isdisjoint(
        known.with_implied(sites)
    )
    shared = any(
        other.stated or other.finding.named.code[0] == scope.finding.named.code[0]
        for other in scope.others
    )
    return side if near and (shared or side.noun in sites) else None


def _shares_a_noun_with(side: Word, scope: Scope) -> bool:
    """Whether it follows the side in one list of sites, as in "right knee and ankle pain"."""
    own, known = scope.finding, thesaurus()
    listed = [f for f in scope.sentence.findings if side.first <= f.after and f.first <= own.first]
    bare = [f for f in listed if known.only_place(f.stems)]
    in_a_row = all(after.first - before.after <= 1 for before, after in pairwise(listed))
    return 0 < len(listed) - 1 <= len(bare) and in_a_row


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
