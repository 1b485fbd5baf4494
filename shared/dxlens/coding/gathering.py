"""An encounter's candidates: the codes that it states, and those that the note models choose."""

from collections.abc import Container

import numpy as np

from dxlens.api.predictions import Step
from dxlens.coding.anchors import anchors_in
from dxlens.coding.candidate import Candidate
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.findings import Finding
from dxlens.coding.profiles import Profile
from dxlens.coding.rules.general_codes import give_way


@rule(any_version=True)
def gather_stated_codes(encounter: Encounter) -> None:
    # A site that bills a heading or an old code gets that code for its subdivisions.
    as_labels = encounter.profiles.labels.billed
    for finding in encounter.findings:
        for stated in dict.fromkeys(
            (*finding.codes, *(() if finding.scope else finding.named.implied))
        ):
            # A heading that the details have not settled keeps the label that stands for it.
            settled = stated if stated is not finding.named.default else finding.named
            candidate = _add(
                encounter, settled.stands_under if as_labels else stated.default, finding
            )
            if finding.scope or not encounter.is_icd10:
                _add_steps(candidate, finding, stated)


@rule(any_version=True)
def gather_chosen_codes(encounter: Encounter) -> None:
    stated = list(encounter.candidates.values())
    # A label whose phrase has led to a fuller code is accounted for.
    refined = {each.named.stands_under for each in encounter.findings if each.steps}
    for candidate in _chosen(encounter, refined):
        if subdivisions := _take_from_subdivisions(candidate, stated):
            give_way(encounter, candidate, subdivisions[0])
        elif not _anchor(encounter, candidate, encounter.profiles.labels.billed):
            detail = "The models lean to it, but no words in the note name it."
            encounter.withhold(candidate, "no_anchor", detail)


def gather_labels(encounter: Encounter) -> None:
    """Without the rules, the models decide for every label, and each mention counts."""
    for finding in encounter.findings:
        _add(encounter, finding.named.stands_under, finding)
    stated = list(encounter.candidates.values())
    for candidate in _chosen(encounter):
        if not _take_from_subdivisions(candidate, stated):
            _anchor(encounter, candidate, may_share_span=True)
    for candidate in encounter.candidates.values():
        profile = candidate.profile
        unlearned = profile.label is None and profile.vague_about is None
        candidate.backed = unlearned or encounter.models_choose(profile)
        candidate.add_evidence(candidate.mentions)


def _add_steps(candidate: Candidate, finding: Finding, stated: Profile) -> None:
    """The words that first name a code, and the details that led to it."""
    if not candidate.steps:
        verb = "also states" if stated in finding.named.implied else "names"
        named = finding.named if stated in finding.steps else stated
        text = f"“{finding.mention.text}” {verb} {named.code}."
        candidate.steps.append(Step("wording", "I.B.1", text))
        if stated in finding.steps:
            candidate.steps.append(finding.steps[stated])


def _add(encounter: Encounter, profile: Profile, finding: Finding) -> Candidate:
    candidate = encounter.candidate(profile)
    candidate.findings.append(finding)
    candidate.mentions.append(finding.mention)
    return candidate


def _chosen(encounter: Encounter, but: Container[Profile] = ()) -> list[Candidate]:
    """New candidates, for the labels that the models choose and no phrase names."""
    labels = np.logical_or.reduce([note.chosen for note in encounter.notes]).nonzero()[0]
    profiles = map(encounter.profiles.of_label, labels.tolist())
    return [
        encounter.candidate(p)
        for p in profiles
        if p.code not in encounter.candidates and p not in but
    ]


def _take_from_subdivisions(heading: Candidate, stated: list[Candidate]) -> list[Candidate]:
    """A heading or a retired code has the mentions of the codes that stand under it."""
    if heading.profile.billable is not False:
        return []
    subdivisions = [each for each in stated if each.profile.stands_under is heading.profile]
    heading.mentions = [mention for each in subdivisions for mention in each.mentions]
    return subdivisions


def _anchor(encounter: Encounter, candidate: Candidate, may_share_span: bool) -> bool:
    for note in encounter.notes if candidate.profile.anchors else ():
        candidate.mentions += anchors_in(note, candidate.profile.anchors, may_share_span)
    return bool(candidate.mentions)
