"""The order of an answer's codes: the suggested ones, and then the next best."""

import numpy as np

from dxlens.coding.candidate import Candidate
from dxlens.coding.encounter import Encounter

DECIMALS = 6
# A code that no model scored ranks as if it were an even bet.
_UNSCORED = 0.5


def rank_suggested(encounter: Encounter, by_kind: bool) -> list[Candidate]:
    def place(candidate: Candidate) -> tuple[int, float, int]:
        label, probability = candidate.profile.label, _UNSCORED
        if label is not None:
            probability = round(float(encounter.best_note(label).probabilities[0, label]), DECIMALS)
        return candidate.profile.kind * by_kind, -probability, -len(candidate.evidence)

    return sorted((each for each in encounter.candidates.values() if each.suggested), key=place)


def runners_up(encounter: Encounter, count: int) -> list[Candidate]:
    """The likeliest labels that are neither suggested nor withheld."""
    found: list[Candidate] = []
    if count <= 0:
        return found
    probabilities = np.max([note.probabilities[0] for note in encounter.notes], axis=0)
    for label in np.argsort(-probabilities, kind="stable"):
        profile = encounter.profiles.of_label(label)
        known = encounter.candidates.get(profile.code)
        if profile.vague_about is None and not (known and (known.backed or known.withheld)):
            found.append(encounter.candidate(profile))
            found[-1].backed = False
            if len(found) == count:
                break
    return found
