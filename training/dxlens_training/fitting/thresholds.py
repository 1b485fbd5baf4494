"""Where a probability becomes a suggestion, chosen on the folds' held-out notes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dxlens.models.blend import Floats
from dxlens_training.fitting.held_out import HeldOut

_THRESHOLDS = np.linspace(0.05, 0.8, 31)
_POWERS = np.linspace(0, 2, 9)


def choose_thresholds(
    folds: Sequence[HeldOut],
    probabilities: Sequence[Floats],
    support: NDArray[np.int64],
    exclusive: bool,
) -> Floats:
    """For each label of the final models, as `Blend.decide` takes them."""
    if exclusive:
        shares = support ** _best_power(folds, probabilities)
        return shares / shares.sum()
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
    return _middle_of_best(_THRESHOLDS, f1)


def _best_power(folds: Sequence[HeldOut], probabilities: Sequence[Floats]) -> float:
    """The power of a label's support to divide its probability by, for balanced accuracy."""
    recall = np.zeros(len(_POWERS))
    for fold, scores in zip(folds, probabilities, strict=True):
        truth = fold.truth.argmax(axis=1)
        for index, power in enumerate(_POWERS):
            right = (scores / fold.support**power).argmax(axis=1) == truth
            recall[index] += (right / fold.support[truth]).sum()
    return _middle_of_best(_POWERS, recall)


def _middle_of_best(choices: Floats, scores: Floats) -> float:
    """The mean of the choices within 1% of the best score. The best alone is mostly noise."""
    return float(choices[scores >= 0.99 * scores.max()].mean())
