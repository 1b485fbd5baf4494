"""Codes that a site's billing taught, held against what the note says."""

from collections.abc import Mapping, Sequence

from dxlens.api.predictions import Flag
from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import CATEGORY_LENGTH
from dxlens.coding.decision.site import Replacement
from dxlens.coding.encounter import Encounter
from dxlens.coding.findings import Finding
from dxlens.coding.picking.statement import Statement, joined
from dxlens.coding.profiles import Profile
from dxlens.nlp.reading import Assertion

_MENTIONS_COMPARED = 10


def check_learned_codes(encounter: Encounter) -> None:
    """A code that only a learned term names takes the place of the code that those words state."""
    for learned in encounter.in_play():
        if learned.findings or learned.by_rule or not learned.profile.billed_notes:
            continue
        stated = _stated_by_the_same_words(encounter, learned)
        findings = [finding for each in stated for finding in each.findings]
        if _is_contradicted(encounter, learned.profile, findings):
            encounter.withhold(learned, "contradicted", "The note says otherwise.")
            for candidate in encounter.candidates.values():
                if candidate.withheld and candidate.withheld.by is learned:
                    encounter.restore(candidate)
            continue
        encounter.explain(learned, "This site has billed it on these words.")
        _flag(encounter, learned, findings)
        for each in stated:
            if each.withheld is None and not encounter.models_choose(each.profile):
                _replace(encounter, each, learned)


def bill_preferred_siblings(encounter: Encounter, habits: Mapping[str, Replacement]) -> None:
    for candidate in encounter.in_play() if habits else ():
        habit = habits.get(candidate.code)
        profile = encounter.profiles.find(habit.code) if habit else None
        if habit is None or profile is None or profile.billable is False:
            continue
        known = encounter.candidates.get(habit.code)
        if known and known.withheld and known.withheld.reason != "no_anchor":
            continue
        if _is_contradicted(encounter, profile, candidate.findings):
            continue
        sibling = encounter.offer(profile, candidate.evidence)
        if not sibling.findings:
            # The decision weighs it as it would have weighed the code that it replaces.
            sibling.findings, sibling.rests_on = candidate.findings, candidate.rests_on
            sibling.required = candidate.required
            _flag(encounter, sibling, candidate.findings)
        record = f"{habit.billed} of {habit.offered} encounters"
        encounter.explain(sibling, f"This site billed it for {candidate.code} in {record}.")
        _replace(encounter, candidate, sibling)


def _stated_by_the_same_words(encounter: Encounter, learned: Candidate) -> list[Candidate]:
    category = learned.code[:CATEGORY_LENGTH]
    return [
        candidate
        for candidate in encounter.candidates.values()
        if candidate.findings
        and candidate.code.startswith(category)
        and any(
            own.note is other.note and own.start < other.end and other.start < own.end
            for own in learned.evidence[:_MENTIONS_COMPARED]
            for other in candidate.mentions
        )
    ]


def _is_contradicted(encounter: Encounter, profile: Profile, findings: Sequence[Finding]) -> bool:
    """Whether a finding has another side, type or stage, or the notes deny what the code adds."""
    if any(encounter.picker.contradicts(each, profile) for each in _statements(findings)):
        return True
    added = {word.strip(",()").lower() for word in _unstated(encounter, profile, findings)}
    return any(
        not added.isdisjoint(finding.mention.text.lower().split())
        for finding in (encounter.findings if added else ())
        if finding.mention.assertion is Assertion.NEGATED
    )


def _statements(findings: Sequence[Finding]) -> list[Statement]:
    return [finding.statement for finding in findings if finding.statement]


def _unstated(encounter: Encounter, profile: Profile, findings: Sequence[Finding]) -> list[str]:
    """The words of the code's title that none of the findings supports."""
    statements = _statements(findings)
    return encounter.picker.unstated(joined(statements), profile) if statements else []


def _flag(encounter: Encounter, learned: Candidate, findings: Sequence[Finding]) -> None:
    unstated = " ".join(_unstated(encounter, learned.profile, findings)).strip(",").lower()
    lack = f"does not say “{unstated}”" if unstated else "does not name this very code"
    stated = tuple(sorted({finding.code.code for finding in findings}))
    if all(flag.kind != "learned" for flag in learned.flags):
        message = f"Learned from this site's billing. The note {lack}."
        learned.flags.append(Flag("learned", message, stated))


def _replace(encounter: Encounter, stated: Candidate, learned: Candidate) -> None:
    encounter.withhold(stated, "replaced", f"This site bills {learned.code} for it.", by=learned)
    for candidate in encounter.candidates.values():
        if stated in candidate.rests_on:
            candidate.rests_on = [
                learned if each is stated else each for each in candidate.rests_on
            ]
