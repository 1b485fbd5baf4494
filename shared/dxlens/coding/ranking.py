"""The order of an answer's codes: the suggested ones, and then the next best."""

import numpy as np
from numpy.typing import NDArray

from dxlens.coding.rules.profiles import NONE
from dxlens.coding.rules.worksheet import (
    Sheet,
    candidate_for,
    candidates_of,
    index_of,
    is_suggested,
)
from dxlens.kernels.compiling import Ints, helper, step

SCALE = 1_000_000  # Probabilities have six decimals.
# A code that no model scored ranks as if it were an even bet.
_UNSCORED = 0.5
_MOST_MENTIONS = 1 << 20


@step
def rank(
    sheet: Sheet, label_positions: Ints, probabilities: NDArray[np.float64], top_k: int, tiers: bool
) -> Ints:
    """The candidates to show, by index."""
    stated = len(candidates_of(sheet))
    shown, ranks = np.empty(stated + top_k, np.int32), np.empty(stated + top_k, np.float64)
    count = 0
    for candidate in candidates_of(sheet):
        if is_suggested(candidate):
            profile = sheet.profiles[candidate.position]
            probability = _UNSCORED if profile.label == NONE else probabilities[profile.label]
            merit = np.rint(probability * SCALE) - 2 * SCALE * profile.tier * tiers
            merit += min(candidate.mentions / _MOST_MENTIONS, 0.9)
            count = _insert(shown, ranks, count, candidate.index, merit)
    labels = shown[count : max(count, top_k)]
    found = _runners_up(sheet, label_positions, probabilities, labels, ranks)
    for at in range(found):
        runner_up = candidate_for(sheet, label_positions[labels[at]])
        labels[at], runner_up.backed = runner_up.index, False
    return shown[: count + found]


@helper
def _runners_up(
    sheet: Sheet,
    label_positions: Ints,
    probabilities: NDArray[np.float64],
    labels: Ints,
    ranks: NDArray[np.float64],
) -> int:
    """Fill `labels` with the likeliest that are neither suggested nor withheld."""
    count, bar = 0, -1.0
    for label in range(len(probabilities) if len(labels) else 0):
        if probabilities[label] <= bar or sheet.profiles[label_positions[label]].catch_all:
            continue
        index = index_of(sheet, label_positions[label])
        if index == NONE or not (sheet.candidates[index].backed or sheet.candidates[index].reason):
            count = _insert(labels, ranks, min(count, len(labels) - 1), label, probabilities[label])
            bar = ranks[count - 1] if count == len(labels) else bar
    return count


@helper
def _insert(items: Ints, ranks: NDArray[np.float64], count: int, item: int, rank: float) -> int:
    """Add to a list that is kept highest first. Among equals, the earlier stays ahead."""
    at = count
    while at and ranks[at - 1] < rank:
        items[at], ranks[at] = items[at - 1], ranks[at - 1]
        at -= 1
    items[at], ranks[at] = item, rank
    return count + 1
