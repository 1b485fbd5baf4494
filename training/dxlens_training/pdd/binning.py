"""Step 1: turns features into attribute values, each one bin of one feature."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dxlens_training.pdd.bitsets import Bitsets, pack

# Under the vocabulary's prominence values, log2(1 + count): three mentions, or one in the opening.
PROMINENT = 1.75


class Column(NamedTuple):
    """A feature. A categorical one holds positions in `categories`. NaN is an empty cell."""

    name: str
    categories: Sequence[str] | None = None
    cuts: Sequence[float] | None = None


class AttributeValues(NamedTuple):
    """Each is `low < value of the feature <= high`, with the records that hold it."""

    names: list[str]
    feature: NDArray[np.int32]
    low: NDArray[np.float32]
    high: NDArray[np.float32]
    holders: Bitsets


def discretise(
    matrix: sparse.csr_array, columns: Sequence[Column], bins: int | None, ordinal: bool = False
) -> AttributeValues:
    by_column = matrix.tocsc()
    names, features, bounds, holders = [], [], [], []
    for feature, column in enumerate(columns):
        stored = slice(*by_column.indptr[feature : feature + 2])
        values = np.zeros(matrix.shape[0], np.float32)
        values[by_column.indices[stored]] = by_column.data[stored]
        for text, low, high in _bins(column, values, bins, ordinal):
            names.append(f"{column.name}: {text}")
            features.append(feature)
            bounds.append((low, high))
            holders.append(pack((np.float32(low) < values) & (values <= np.float32(high))))
    lows, highs = np.array(bounds, np.float32).reshape(-1, 2).T
    words = -(-matrix.shape[0] // 64)
    bitsets = np.array(holders, np.uint64).reshape(-1, words)
    return AttributeValues(names, np.array(features, np.int32), lows, highs, bitsets)


def _bins(
    column: Column, values: NDArray[np.float32], bins: int | None, ordinal: bool
) -> Iterator[tuple[str, float, float]]:
    if column.categories is not None:
        for position, category in enumerate(column.categories):
            yield category, position - 0.5, position + 0.5
    elif bins is None:
        yield "present", 0, np.inf
        if (values > PROMINENT).any():
            yield "prominent", PROMINENT, np.inf
    else:
        filled = values[~np.isnan(values)]
        cuts = _cuts(filled, bins) if column.cuts is None else sorted(set(column.cuts))
        for edges in [[cut] for cut in cuts] if ordinal else [cuts]:
            for low, high in pairwise([-np.inf, *edges, np.inf] if edges else []):
                yield _describe(low, high, filled), low, high


def _cuts(values: NDArray[np.float32], bins: int) -> list[float]:
    """Equal-frequency cuts. Where zeros alone would fill a bin, they get one more to themselves."""
    levels, counts = np.unique(values, return_counts=True)
    cuts = []
    if len(levels) > 1 and levels[0] == 0 and counts[0] * bins >= len(values):
        cuts, levels, counts = [0.0], levels[1:], counts[1:]
    # Each cut shares out what the last one left, so that a much-repeated value wastes no bin.
    for remaining in range(bins, 1, -1):
        if len(levels) < 2:
            break
        distance = np.abs(counts.cumsum()[:-1] - counts.sum() / remaining)
        last = 0 if len(levels) <= remaining else int(distance.argmin())
        cuts.append(_shortest_between(levels[last], levels[last + 1]))
        levels, counts = levels[last + 1 :], counts[last + 1 :]
    return cuts


def _shortest_between(below: np.float32, above: np.float32) -> float:
    """A number that splits the two, and is short enough to print in full."""
    for digits in range(1, 9):
        for near in (float(below), (float(below) + float(above)) / 2):
            cut = float(f"{near:.{digits}g}")
            if below <= np.float32(cut) < above:
                return cut
    return float(below)


def _describe(low: float, high: float, values: NDArray[np.float32]) -> str:
    if low == -np.inf:
        return "0" if high == 0 and not (values < 0).any() else f"up to {high:.9g}"
    return f"over {low:.9g}" if high == np.inf else f"over {low:.9g}, up to {high:.9g}"
