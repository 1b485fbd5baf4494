"""Hashes of words and phrases, and quick ways to tell whether one has been seen."""

from typing import Any

import numpy as np

from dxlens.kernels.compiling import Longs, compiled_as, helper

_SIEVE_SHIFT = 32
_FIRST_FACTOR, _SECOND_FACTOR = 0x9E3779B97F4A7C15 - (1 << 64), 0xBF58476D1CE4E5B9 - (1 << 64)
_LOW_35, _LOW_32 = (1 << 35) - 1, (1 << 32) - 1


def _multiply_add_compiled(left: int, right: int, addend: int) -> Any:
    # The compiler may assume that signed numbers never overflow.
    return np.int64(np.uint64(left) * np.uint64(right) + np.uint64(addend))


@compiled_as(_multiply_add_compiled)
def multiply_add(left: int, right: int, addend: int) -> int:
    """`left * right + addend`, wrapped around to a signed number of 64 bits."""
    return (int(left) * int(right) + int(addend) + (1 << 63)) % (1 << 64) - (1 << 63)


@helper
def joined(left: int, right: int) -> int:
    """The hash of a phrase, from that of its start and of one more word. Never 0."""
    value = multiply_add(left, _FIRST_FACTOR, 0)
    value = multiply_add(value ^ value >> 29 & _LOW_35, 1, right)
    value = multiply_add(value, _SECOND_FACTOR, 0)
    return value ^ value >> 32 & _LOW_32 | 1 << 62


@helper
def slot_of(keys: Longs, key: int) -> int:
    """The slot that holds the key, or the empty one (0) where it belongs."""
    mask = len(keys) - 1
    slot = key & mask
    while keys[slot] != key and keys[slot] != 0:
        slot = (slot + 1) & mask
    return slot


def sieve_of(keys: Longs) -> Longs:
    """A Bloom filter of one bit a key. It fits the processor's cache, and stops most misses."""
    bits = np.zeros(1 << (16 * len(keys) + 4096).bit_length(), np.bool_)
    bits[keys >> _SIEVE_SHIFT & len(bits) - 1] = True
    return np.packbits(bits, bitorder="little").view(np.int64)


@helper
def in_sieve(sieve: Longs, key: int) -> int:
    """1 if the key may be there, else 0."""
    place = key >> _SIEVE_SHIFT
    return sieve[place >> 6 & len(sieve) - 1] >> (place & 63) & 1
