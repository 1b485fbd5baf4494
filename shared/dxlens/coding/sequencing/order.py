"""The order of the codes behind the first."""

from dxlens.coding.candidate import Candidate
from dxlens.coding.claims.edit_table import is_external_cause
from dxlens.coding.code_groups import group
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.gravity import gravity
from dxlens.coding.profiles import Kind
from dxlens.coding.sequencing.precedence import Precedences, is_poisoning

# After what happened come the place, the activity and the patient's status (I.C.20).
_EXTERNAL_ORDER = ("Y92", "Y93", "Y99")
_FOLLOWS_AT_ONCE = group("B95-B97 R65.2 T36-T50 Z16 Z68")
# A code with this many steps gets no more about its place.
_MOST_STEPS = 30


@rule("III", any_version=True)
def order_codes(encounter: Encounter) -> None:
    """Put the encounter's candidates in claim order. Each comes after all that must precede it."""
    suggested = [each for each in encounter.candidates.values() if each.suggested]
    suggested.sort(key=lambda each: _place(encounter, each))
    if encounter.is_icd10:
        suggested = _with_companions(encounter, suggested)
    encounter.candidates = {each.code: each for each in suggested} | encounter.candidates


def _place(encounter: Encounter, candidate: Candidate) -> tuple[float, ...]:
    """Diagnoses, symptoms, statuses, external causes. For a stay, the graver come first."""
    code, profile = candidate.code, candidate.profile
    kind = int(profile.kind)
    if code.startswith("E") if not encounter.is_icd10 else is_external_cause(code):
        kind += 1 + (code[:3] in _EXTERNAL_ORDER and 1 + _EXTERNAL_ORDER.index(code[:3]))
    weight = gravity(profile, encounter.is_icd10) if encounter.inpatient or code[0] == "S" else 0.0
    listed = [each for each in candidate.evidence if each.in_summary] or candidate.evidence
    last = listed[-1].note if listed else None
    start = next((each.start for each in listed if each.note is last), 0)
    is_obstetric = encounter.is_icd10 and code.startswith("O")
    note = last.number if last else -1
    return (
        not candidate.principal,
        not is_obstetric,
        kind,
        -weight,
        not candidate.in_summary,
        -note,
        start,
    )


def _with_companions(encounter: Encounter, ranked: list[Candidate]) -> list[Candidate]:
    precedences = Precedences(encounter)
    before = {each: _predecessors(encounter, precedences, each) for each in ranked}
    after: dict[Candidate, list[Candidate]] = {each: [] for each in ranked}
    for candidate, firsts in before.items():
        for first in firsts:
            if _completes(candidate, first):
                after[first].append(candidate)
    placed: dict[Candidate, None] = {}
    begun: set[Candidate] = set()

    def place(candidate: Candidate) -> None:
        if candidate not in begun:
            begun.add(candidate)
            for first in before[candidate]:
                place(first)
            placed[candidate] = None
            for companion in after[candidate]:
                if all(first in placed or first not in begun for first in before[companion]):
                    place(companion)

    for candidate in ranked:
        place(candidate)
    return list(placed)


def _predecessors(
    encounter: Encounter, precedences: Precedences, candidate: Candidate
) -> list[Candidate]:
    if candidate.principal:
        return []
    found = []
    for first, guideline, why in precedences.before(candidate):
        if first not in found and not first.code.startswith("O"):
            found.append(first)
            if not first.principal and len(first.steps) < _MOST_STEPS:
                encounter.explain(first, why, guideline)
    if candidate.code in _FOLLOWS_AT_ONCE and not is_poisoning(candidate.code):
        found += [part.successor for part in candidate.rests_on[:1] if part.successor.suggested]
    return [each for each in found if each is not candidate]


def _completes(candidate: Candidate, first: Candidate) -> bool:
    """A stage, a type, an organism or a drug stands right behind the code that it completes."""
    if candidate.code in _FOLLOWS_AT_ONCE:
        return True
    return candidate.profile.kind is Kind.DIAGNOSIS and (
        first in candidate.rests_on or candidate in first.rests_on
    )
