"""Penalised logistic regression on the patterns of one label, by coordinate descent."""

import numpy as np
from numpy.typing import NDArray

from dxlens.kernels.compiling import kernel
from dxlens.kernels.intrinsics import trailing_zeros
from dxlens_training.pdd.bitsets import Bitsets
from dxlens_training.pdd.residuals import Floats

TOLERANCE = 0.01
FULL_PASS_EVERY = 4


@kernel
def descend(
    holders: Bitsets,
    target: NDArray[np.bool_],
    odds: Floats,
    weight: Floats,
    mean: Floats,
    variance: Floats,
    sparsity: Floats,
    passes: int,
) -> Floats:
    """Improve `weight` and the records' `odds` in place, and return each weight's curvature.

    The loss is the log loss plus `(weight - mean)² / (2 variance) + sparsity * weight`. The first
    weight is the bias, which every record holds; the others stay at zero or above.
    """
    curvature = np.zeros(len(weight))
    held = np.empty(len(odds), np.int64)
    full = True
    for done in range(1, passes + 1):
        # Newton's step overshoots where the curvature is slight, so a shrinking limit damps it.
        largest, limit = 0.0, done**-0.5
        for k in range(len(weight)):
            if k > 0 and weight[k] == 0 and not full:
                continue
            size, slope, bend = 0, 0.0, 0.0
            for word in range(holders.shape[1]):
                bits = holders[k, word]
                while bits:
                    record = word * 64 + np.int64(trailing_zeros(bits))
                    bits &= bits - np.uint64(1)
                    held[size] = record
                    size += 1
                    against = 1 / (1 + odds[record])
                    slope += 1 - against - target[record]
                    bend += against * (1 - against)
            curvature[k] = bend
            slope += (weight[k] - mean[k]) / variance[k] + sparsity[k]
            step = min(max(-slope / (bend + 1 / variance[k]), -limit), limit)
            if k > 0:
                step = max(step, -weight[k])
            if step != 0:
                weight[k] += step
                factor = np.exp(step)
                for at in range(size):
                    odds[held[at]] *= factor
                largest = max(largest, abs(step))
        if full and largest < TOLERANCE:
            break
        full = largest < TOLERANCE or done % FULL_PASS_EVERY == 0
    return curvature
