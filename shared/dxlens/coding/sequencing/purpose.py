"""The encounters whose purpose, and no condition, is listed first."""

from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import group
from dxlens.coding.encounter import Encounter
from dxlens.coding.sequencing.clues import Clue
from dxlens.coding.sequencing.precedence import Lead
from dxlens.coding.sequencing.weighing import Weight

# Where the encounter is for one of these, its code is listed first.
_PURPOSES = [
    (group(codes), guideline, why)
    for codes, guideline, why in (
        ("Z38", "I.C.16.a.2", "The record of a birth lists the liveborn infant first."),
        ("O80", "I.C.15.n", "A normal delivery is always the principal diagnosis."),
        (
            "Z51.0 Z51.1",
            "I.C.2.e.2",
            "The encounter is for cancer therapy, which goes before the cancer.",
        ),
        ("Z01.81", "IV.M", "A pre-operative evaluation goes before the reason for the surgery."),
        ("Z00.0 Z00.1 Z01.41 Z02", "IV.P", "A routine examination goes before its findings."),
        ("Z34 O09", "I.C.15.b", "A prenatal visit lists the supervision of the pregnancy first."),
        ("Z52", "I.C.21.c.9", "The encounter is for a donation."),
        ("Z12 Z11 Z13", "I.C.21.c.5", "A screening goes before what it finds."),
        ("Z08 Z09", "I.C.21.c.8", "A follow-up after treatment goes before the history."),
        ("Z47 Z48 Z43 Z45 Z30 Z39.2", "I.C.21.c.7", "The encounter is for this care."),
    )
]
_ALWAYS_THE_PURPOSE = group("Z38 O80 Z52")
_PURPOSE_OF_A_STAY = group("Z51.0 Z51.1 Z47 Z43")
_PURPOSE_OF_ANY_VISIT = group("Z00 Z01.81 Z01.41 Z02 Z34 Z51.0 Z51.1 Z08")
_SAYS_WHY = {Clue.PRINCIPAL, Clue.ADMITTING, Clue.ADMITTED_FOR, Clue.CAME_FOR, Clue.COMPLAINT}
# How far a stated purpose may trail the condition that fills the record.
_MARGIN = 6.0
# In characters: a purpose that is named this early is what the visit is for.
_OPENING = 80


def purpose_of(encounter: Encounter, weights: dict[Candidate, Weight]) -> Lead | None:
    """A birth, a therapy, an examination or aftercare, where the encounter is for that."""
    best = max(weight.total for weight in weights.values())
    for codes, guideline, why in _PURPOSES:
        for candidate in encounter.suggested(codes):
            total, clues = weights.get(candidate, Weight(0.0, []))
            stated = not _SAYS_WHY.isdisjoint(clues)
            if encounter.inpatient:
                leads = candidate.code in _PURPOSE_OF_A_STAY and (
                    stated or encounter.brief or total > best - _MARGIN
                )
            else:
                leads = (
                    candidate.code in _PURPOSE_OF_ANY_VISIT
                    or stated
                    or any(not m.note.number and m.start < _OPENING for m in candidate.evidence)
                    or (encounter.brief and total > best - _MARGIN)
                )
            if leads or candidate.code in _ALWAYS_THE_PURPOSE:
                return Lead(candidate, guideline, why)
    return None
