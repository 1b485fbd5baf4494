"""Sets of records as rows of 64-bit words, so that an intersection is an AND and a bit count."""

import numpy as np
from numpy.typing import NDArray

Bitsets = NDArray[np.uint64]

_WORDS_AT_ONCE = 1 << 18


def pack(flags: NDArray[np.bool_]) -> Bitsets:
    """Shape (..., records) to (..., words)."""
    records = flags.shape[-1]
    packed = np.zeros((*flags.shape[:-1], -(-records // 64) * 8), np.uint8)
    packed[..., : -(-records // 8)] = np.packbits(flags, axis=-1, bitorder="little")
    return packed.view(np.uint64)


def count(bitsets: Bitsets) -> NDArray[np.int64]:
    return np.bitwise_count(bitsets).sum(axis=-1, dtype=np.int64)


def overlap(left: Bitsets, right: Bitsets) -> NDArray[np.int64]:
    """Shape (left, right): how many records each pair of sets shares."""
    shared = np.empty((len(left), len(right)), np.int64)
    step = max(1, _WORDS_AT_ONCE // max(1, right.size))
    for start in range(0, len(left), step):
        shared[start : start + step] = count(left[start : start + step, None] & right)
    return shared


def intersect(bitsets: Bitsets, rows: NDArray[np.int32]) -> Bitsets:
    """The records common to the sets that each of `rows` names. Rows are padded with -1."""
    common = bitsets[rows[:, 0]]
    for column in rows.T[1:]:
        common[column >= 0] &= bitsets[column[column >= 0]]
    return common
