"""The order of an answer's codes: the suggested ones, and then the next best."""

import numpy as np

from dxlens.coding.candidate import Candidate, Withholding
from dxlens.coding.decision.decider import BELOW_MINIMUM, DECIMALS, INCIDENTAL
from dxlens.coding.encounter import Encounter

# Below this, a code that the decision declined is no near miss.
RUNNER_UP_PROBABILITY = 0.2
# A code that no model scored ranks as if it were an even bet.
_UNSCORED = 0.5


def rank_suggested(encounter: Encounter, by_kind: bool) -> list[Candidate]:
    """After the rules, the candidates already stand in claim order. Otherwise the likeliest leads.

    Where there was no decision, the request's minimum applies to the note models' score.
    """
    if by_kind:
        return [each for each in encounter.candidates.values() if each.suggested]
    minimum = encounter.request.min_probability or 0.0
    places = {}
    for candidate in encounter.candidates.values():
        if not candidate.suggested:
            continue
        probability = _probability(encounter, candidate)
        if (probability or 0.0) < minimum:
            detail = f"It does not reach the minimum probability of {minimum:.0%}."
            candidate.withheld = Withholding(BELOW_MINIMUM, detail)
        else:
            chance = _UNSCORED if probability is None else probability
            places[candidate] = -chance, -len(candidate.evidence)
    return sorted(places, key=places.__getitem__)


def runners_up(encounter: Encounter, count: int) -> list[Candidate]:
    """Up to `count` codes that are not suggested, likeliest first."""
    if count <= 0:
        return []
    request = encounter.request
    decided = encounter.profiles.code_set.system is not None and not request.all_mentions
    found = (_near_misses if decided else _likeliest_labels)(encounter, count)
    minimum = request.min_probability or 0.0
    found = [each for each in found if (_probability(encounter, each) or 0.0) >= minimum]
    for candidate in found:
        candidate.withheld, candidate.backed = None, False
    return found


def _near_misses(encounter: Encounter, count: int) -> list[Candidate]:
    """The note names each of them, and no guideline forbids it."""
    declined = {
        candidate: candidate.probability
        for candidate in encounter.candidates.values()
        if candidate.withheld
        and candidate.withheld.reason == INCIDENTAL
        and candidate.probability is not None
        and candidate.probability >= RUNNER_UP_PROBABILITY
    }
    return sorted(declined, key=lambda each: -declined[each])[:count]


def _likeliest_labels(encounter: Encounter, count: int) -> list[Candidate]:
    found: list[Candidate] = []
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


def _probability(encounter: Encounter, candidate: Candidate) -> float | None:
    label = candidate.profile.label
    if candidate.probability is not None or label is None:
        return candidate.probability
    return round(float(encounter.best_note(label).probabilities[0, label]), DECIMALS)
