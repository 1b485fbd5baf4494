"""One probability for each label from the two models' logits, and the decision on it."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from dxlens.io.bundle import Bundle, BundleWriter

FILE = "blend.npz"

Floats = NDArray[np.floating[Any]]

KNOTS = np.array([-100.0, -4, -2, 0, 2, 4, 100])


@dataclass(frozen=True)
class Blend:
    """A weighted sum of logits, bent by a curve. All of it is chosen on training folds.

    curve: the calibrated logit at each of `KNOTS`. The other arrays have one entry a label.
    thresholds: on the blended probability. The other two serve to score each model alone.
    exclusive: each note has exactly one label.
    """

    pdd_weights: Floats
    network_weights: Floats
    shifts: Floats
    curve: Floats
    thresholds: Floats
    pdd_thresholds: Floats
    network_thresholds: Floats
    exclusive: bool

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        arrays = bundle.arrays(FILE)
        return cls(exclusive=bool(arrays.pop("exclusive")), **arrays)

    def save(self, writer: BundleWriter) -> None:
        writer.add_arrays(FILE, vars(self))

    def probabilities(self, pdd_logits: Floats, network_logits: Floats) -> Floats:
        """The blend's, PDD's and the network's probabilities: (3, notes, labels)."""
        sums = self.pdd_weights * pdd_logits + self.network_weights * network_logits + self.shifts
        logits = np.array([np.interp(sums, KNOTS, self.curve), pdd_logits, network_logits])
        return to_probabilities(logits, self.exclusive)

    def decide(self, probabilities: Floats, thresholds: Floats | None = None) -> NDArray[np.bool_]:
        """The labels at or above their thresholds, (notes, labels).

        Of exclusive labels, the one that is highest against its threshold. A commoner label
        has a higher one, so that it does not crowd out a rare label.
        """
        ratios = probabilities / (self.thresholds if thresholds is None else thresholds)
        if self.exclusive:
            return np.arange(ratios.shape[-1]) == ratios.argmax(axis=-1, keepdims=True)
        return ratios >= 1


def to_probabilities(logits: Floats, exclusive: bool) -> Floats:
    """Softmax over the last axis for exclusive labels, else the sigmoid."""
    if exclusive:
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return odds / odds.sum(axis=-1, keepdims=True)
    with np.errstate(over="ignore"):
        odds = np.negative(logits)
        np.exp(odds, out=odds)
    odds += 1
    return np.divide(1, odds, out=odds)
