"""Hashes of words and phrases, and a table that looks them up."""

import numpy as np
from numba import njit
from numpy.typing import NDArray


@njit(cache=True, nogil=True, forceinline=True)
def joined(left: int, right: int) -> int:
    """The hash of a phrase, from that of its start and of one more word. Never 0."""
    value = np.uint64(left) * np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ value >> np.uint64(29)) + np.uint64(right)
    value *= np.uint64(0xBF58476D1CE4E5B9)
    return np.int64(value ^ value >> np.uint64(32) | np.uint64(1 << 62))


@njit(cache=True, nogil=True, forceinline=True)
def slot_of(keys: NDArray[np.int64], key: int) -> int:
    """The slot that holds the key, or the empty one (0) where it belongs."""
    mask = len(keys) - 1
    slot = key & mask
    while keys[np.uint64(slot)] != key and keys[np.uint64(slot)] != 0:
        slot = (slot + 1) & mask
    return slot


@njit(cache=True, nogil=True)
def build_table(
    hashes: NDArray[np.int64], room: int
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """Keys and rows, with `room` slots or more a hash: `rows[slot_of(keys, hash)]` is the hash's
    last position in `hashes`, or -1. Zeros are left out."""
    size = 2
    while size <= room * len(hashes):
        size *= 2
    keys, rows = np.zeros(size, np.int64), np.full(size, -1, np.int32)
    for row in range(len(hashes)):
        slot = slot_of(keys, hashes[row])
        keys[slot], rows[slot] = hashes[row], row if hashes[row] else -1
    return keys, rows
