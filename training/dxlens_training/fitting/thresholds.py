"""Where a probability becomes a suggestion, chosen on the folds' held-out notes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dxlens.models.blend import Floats
from dxlens_training.fitting.held_out import HeldOut

_THRESHOLDS = np.linspace(0.05, 0.8, 31)
# Exclusive labels are decided for the best accuracy plus this many times the balanced accuracy.
_BALANCE = 3


def choose_thresholds(
    folds: Sequence[HeldOut],
    probabilities: Sequence[Floats],
    support: NDArray[np.int64],
    exclusive: bool,
) -> Floats:
    """For each label of the final models, as `Blend.decide` takes them."""
    if exclusive:
        # Bayes' rule: each label's probability is multiplied by what a right answer gains.
        thresholds = 1 / (1 + _BALANCE * support.mean() / support)
        return thresholds / thresholds.sum()
    return np.full(len(support), _best_threshold(folds, probabilities))


def _best_threshold(folds: Sequence[HeldOut], probabilities: Sequence[Floats]) -> float:
    """One for all labels: with calibrated probabilities, that is best for micro-F1."""
    hits, guesses = np.zeros((2, len(_THRESHOLDS)))
    for fold, scores in zip(folds, probabilities, strict=True):
        hits += (scores[fold.truth][:, None] >= _THRESHOLDS).sum(axis=0)
        guesses += (scores[scores >= _THRESHOLDS[0]][:, None] >= _THRESHOLDS).sum(axis=0)
    if not hits.any():
        return 0.5
    f1 = 2 * hits / (guesses + sum(fold.truth.sum() for fold in folds))
    # The best alone is mostly noise, so take the mean of those within 1% of it.
    return float(_THRESHOLDS[f1 >= 0.99 * f1.max()].mean())
