"""Step 2: how far records that hold values together exceed what independence would give.

Throughout, of `records` records, `first` hold one value, `second` the other, and `both` both.
The arguments broadcast.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

Counts = NDArray[Any] | int
Floats = NDArray[np.float64]

CRITICAL_RESIDUAL = 1.96
MIN_CORRELATION = 0.05
FALSE_DISCOVERY_RATE = 0.05


def residual(both: Counts, first: Counts, second: Counts, records: Counts) -> Floats:
    """The adjusted residual: the correlation times the root of the number of records."""
    total = np.maximum(records, 1.0)
    expected = first / total * second
    variance = expected * (1 - first / total) * (1 - second / total)
    return (both - expected) / np.sqrt(np.where(variance > 0, variance, np.inf))


def pattern_residual(holding: Counts, shares: Floats, records: int) -> Floats:
    """The same for any number of values, whose shares of the records are on the last axis."""
    shares = np.maximum(shares, 0.5 / records)
    joint = shares.prod(axis=-1)
    variance = records * joint * (1 - joint * (1 + ((1 - shares) / shares).sum(axis=-1)))
    return (holding - records * joint) / np.sqrt(np.where(variance > 1e-12, variance, np.inf))


def least_residual(records: Counts) -> Floats:
    """With many records a trifling correlation passes 1.96, so it has a floor of its own."""
    return np.maximum(CRITICAL_RESIDUAL, MIN_CORRELATION * np.sqrt(records))


def p_value(both: Counts, first: Counts, second: Counts, records: Counts) -> Floats:
    """Fisher's one-sided test, or 1 where the residual is too small to count.

    The residual alone is far from normal for rare values: two that were each seen once, in the
    same record, have the largest there is. The tail is bounded by a geometric series.
    """
    passing = residual(both, first, second, records) > least_residual(records)
    o, a, b, n = (
        np.broadcast_to(x, passing.shape)[passing] for x in (both, first, second, records)
    )
    neither = n - a - b + o
    margins = gammaln(np.stack([a, n - a, b, n - b]) + 1).sum(axis=0)
    cells = gammaln(np.stack([n, o, a - o, b - o, neither]) + 1).sum(axis=0)
    ratio = (a - o) * (b - o) / ((o + 1) * (neither + 1))
    p = np.ones(passing.shape)
    p[passing] = np.minimum(np.exp(margins - cells) / (1 - ratio), 1)
    return p


def discoveries(p: Floats) -> NDArray[np.bool_]:
    """Which of the tests pass Benjamini and Hochberg's control of false discoveries."""
    ranked = np.sort(p[p <= FALSE_DISCOVERY_RATE])
    passing = ranked[ranked * p.size <= FALSE_DISCOVERY_RATE * np.arange(1, len(ranked) + 1)]
    return p <= passing.max(initial=-1)
