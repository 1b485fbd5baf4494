"""Hashes of words and phrases, and ways to remember them."""

import numpy as np

from dxlens.kernels.compiling import Longs, njit
from dxlens.kernels.intrinsics import prefetch

_SIEVE_SHIFT = 32


@njit(cache=True, nogil=True, forceinline=True)
def joined(left: int, right: int) -> int:
    """The hash of a phrase, from that of its start and of one more word. Never 0."""
    value = np.uint64(left) * np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ value >> np.uint64(29)) + np.uint64(right)
    value *= np.uint64(0xBF58476D1CE4E5B9)
    return np.int64(value ^ value >> np.uint64(32) | np.uint64(1 << 62))  # type: ignore[return-value]


@njit(nogil=True, forceinline=True, _nrt=False)
def slot_of(keys: Longs, key: int) -> int:
    """The slot that holds the key, or the empty one (0) where it belongs."""
    mask = len(keys) - 1
    slot = key & mask
    while keys[np.uint64(slot)] != key and keys[np.uint64(slot)] != 0:
        slot = (slot + 1) & mask
    return slot


def sieve_of(keys: Longs) -> Longs:
    """A bit for each key. It fits the processor's cache, and turns most misses away."""
    bits = np.zeros(1 << (16 * len(keys) + 4096).bit_length(), np.bool_)
    bits[keys >> _SIEVE_SHIFT & len(bits) - 1] = True
    return np.packbits(bits, bitorder="little").view(np.int64)


@njit(nogil=True, forceinline=True, _nrt=False)
def _block_of(sieve: Longs, key: int) -> int:
    return np.uint64(key >> _SIEVE_SHIFT + 6 & len(sieve) - 1)  # type: ignore[return-value]


@njit(nogil=True, forceinline=True, _nrt=False)
def will_sift(sieve: Longs, key: int) -> None:
    prefetch(sieve, _block_of(sieve, key))


@njit(nogil=True, forceinline=True, _nrt=False)
def in_sieve(sieve: Longs, key: int) -> int:
    """1 if the key may be there, else 0. It takes no branch, so add it up to gather candidates."""
    return sieve[_block_of(sieve, key)] >> (key >> _SIEVE_SHIFT & 63) & 1
