"""Whether the labels depend on a table at all, when no one value may be enough to show it."""

import numpy as np
from numpy.typing import NDArray

from dxlens_training.pdd.bitsets import Bitsets, count, overlap, pack
from dxlens_training.pdd.residuals import residual

SHUFFLES = 399
LEVEL = 0.05


def has_signal(holders: Bitsets, targets: NDArray[np.bool_]) -> bool:
    """A permutation test of the sum of the squared residuals between values and labels."""
    margins = (count(holders)[:, None], targets.sum(axis=0), len(targets))

    def pooled(labels: NDArray[np.bool_]) -> float:
        return float(np.square(residual(overlap(holders, pack(labels.T)), *margins)).sum())

    observed, rng = pooled(targets), np.random.default_rng(0)
    as_large = sum(pooled(rng.permutation(targets)) >= observed for _ in range(SHUFFLES))
    return (as_large + 1) / (SHUFFLES + 1) <= LEVEL
