"""Finds a lexicon's phrases among a note's terms, in time linear in the note."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dxlens.text import flags as f
from dxlens.text.hashing import slot_of
from dxlens.wording.terms import Glossary, Role, extended, read_terms

MOST_TERMS = 16
_HARD = f.SENTENCE
# Only qualifiers cross these, so that a list's items never join.
_SOFT = (f.BREAK | f.SLASH | f.AMPERSAND | f.PLUS | f.ITEM) & ~_HARD
_SIEVE_SHIFT = 32


class Phrases(NamedTuple):
    """`rows[slot_of(keys, key)]` indexes `targets` and `capitals`. See `sieve_of` for `sieve`."""

    keys: NDArray[np.int64]
    rows: NDArray[np.int32]
    targets: NDArray[np.int32]
    capitals: NDArray[np.bool_]
    sieve: NDArray[np.uint8]


def sieve_of(keys: NDArray[np.int64]) -> NDArray[np.uint8]:
    """A bit for each key. It fits the processor's cache, and turns most misses away."""
    bits = np.zeros(1 << (16 * len(keys) + 8).bit_length(), np.bool_)
    bits[keys >> _SIEVE_SHIFT & len(bits) - 1] = True
    return np.packbits(bits, bitorder="little")


@njit(nogil=True, forceinline=True)
def _row_of(phrases: Phrases, key: int) -> int:
    bit = np.uint64(key >> _SIEVE_SHIFT & 8 * len(phrases.sieve) - 1)
    if not phrases.sieve[bit >> np.uint64(3)] >> (bit & np.uint64(7)) & np.uint64(1):
        return -1
    return phrases.rows[slot_of(phrases.keys, key)]


@njit(cache=True, nogil=True)
def find_phrases(
    hashes: NDArray[np.int64], flags: NDArray[np.int32], glossary: Glossary, phrases: Phrases
) -> NDArray[np.int32]:
    """Target, first token and token after the last, of phrases that do not overlap.

    Of all such choices it takes the one with the greatest sum of squared lengths, so a phrase
    beats any that lie inside it. Between equals that overlap, the earlier one stays.
    """
    meanings, roles, firsts, afters = read_terms(hashes, flags, glossary)
    count = len(roles)
    # For the terms from each one on: the best sum, and the phrase that starts there, if any.
    best = np.zeros(count + 1, np.int32)
    rows, lasts = np.empty(count, np.int32), np.full(count, -1, np.int32)
    for first in range(count - 1, -1, -1):
        best[first] = best[first + 1]
        opening = roles[first]
        if opening == Role.FILLER or opening == Role.LINK:
            continue
        whole = without_details = without_side = length = written = 0
        crossed = False
        for last in range(first, min(first + MOST_TERMS, count)):
            role, meaning, mark = roles[last], meanings[last], flags[firsts[last]]
            if last > first:
                crossed |= mark & _SOFT != 0
                if mark & _HARD or firsts[last] != afters[last - 1]:
                    break
                if crossed and role < Role.FILLER:
                    break
            if role == Role.FILLER:
                continue
            length += 1
            written |= mark
            whole = extended(whole, meaning, role)
            if role != Role.DETAIL:
                without_details = extended(without_details, meaning, role)
                if role != Role.SIDE:
                    without_side = extended(without_side, meaning, role)
            row = _row_of(phrases, whole)
            if row < 0 and whole != without_side and Role.DETAIL not in (opening, role):
                row = _row_of(phrases, without_details)
                if row < 0 and Role.SIDE not in (opening, role):
                    row = _row_of(phrases, without_side)
            if row < 0 or (phrases.capitals[row] and not written & f.CAPITALS):
                continue
            if role == Role.SHORTHAND and length == 1:
                continue
            # In "anemia, chronic kidney disease" the qualifier belongs to what follows it.
            if crossed and _leads_on(last, roles, firsts, afters, flags):
                continue
            if length * length + best[last + 1] >= best[first]:
                best[first] = length * length + best[last + 1]
                rows[first], lasts[first] = row, last

    found = np.empty((count, 3), np.int32)
    size = first = 0
    while first < count:
        if lasts[first] >= 0:
            found[size, 0] = phrases.targets[rows[first]]
            found[size, 1], found[size, 2] = firsts[first], afters[lasts[first]]
            size += 1
            first = lasts[first]
        first += 1
    return found[:size]


@njit(nogil=True)
def _leads_on(
    term: int,
    roles: NDArray[np.uint8],
    firsts: NDArray[np.int32],
    afters: NDArray[np.int32],
    flags: NDArray[np.int32],
) -> bool:
    """Whether a word of the lexicon comes straight after the term, or after more qualifiers."""
    for following in range(term + 1, min(term + MOST_TERMS, len(roles))):
        token = firsts[following]
        if token != afters[following - 1] or flags[token] & (_HARD | _SOFT | f.DOT):
            return False
        if roles[following] <= Role.FILLER:
            return roles[following] < Role.LINK
    return False
