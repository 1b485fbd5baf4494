"""Finds the cues among a note's tokens, and gives each token its role."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dxlens.assertions import meanings as m
from dxlens.text import flags as f
from dxlens.text.hashing import joined, slot_of

Longs = NDArray[np.int64]
Ints = NDArray[np.int32]
Marks = NDArray[np.uint8]

ENDS = f.SENTENCE | f.ITEM
SIGNS = f.MINUS_BEFORE | f.MINUS_AFTER | f.QUESTION_BEFORE | f.QUESTION_AFTER


@njit(nogil=True, forceinline=True)
def longest(hashes: Longs, flags: Ints, first: int, limit: int, table: Longs, gaps: int) -> tuple[int, int]:
    """The entry of the longest phrase from `first` that crosses none of `gaps`, or 0; and its end.

    The table's rows are its keys and their entries.
    """
    keys, found, end = table[0], 0, first
    value, token = hashes[first], first + 1
    while True:
        entry = table[1, slot_of(keys, value)]
        sign = entry >> m.SIGN_SHIFT
        if entry & m.CUE and flags[first] & sign == sign:
            found, end = entry & (m.LONGER - 1), token
        if not entry & m.LONGER or token == limit or flags[token] & gaps:
            return found, end
        value, token = joined(value, hashes[token]), token + 1


@njit(nogil=True)
def find_roles(hashes: Longs, flags: Ints, phrases: Ints, cues: Longs) -> tuple[Longs, Ints]:
    """Each token's role (with a last one that ends everything), and the cues that act.

    A row of cues is its first token, the token after its last, and its role's low 32 bits.
    """
    count = len(hashes)
    roles = np.zeros(count + 1, np.int64)
    roles[count] = m.HEADING
    for row in range(len(phrases)):
        if phrases[row, 0] >= 0:
            roles[phrases[row, 1]] = m.FINDING
            for token in range(phrases[row, 1] + 1, phrases[row, 2]):
                roles[token] = m.FINDING | m.FURTHER

    likely, possible, mask = np.empty(count + 1, np.int32), 0, cues.shape[1] - 1
    for token in range(count):
        likely[np.uint64(possible)] = token
        possible += cues[0, np.uint64(hashes[token] & mask)] != 0

    acting, found, taken = np.empty((possible, 3), np.int32), 0, 0
    for first in likely[:possible]:
        if first < taken or roles[first] & m.FURTHER:
            continue
        role, end = longest(hashes, flags, first, count, cues, f.BREAK | f.ITEM)
        if not role:
            continue
        if roles[first]:
            # "Family history of colon cancer, diabetes": the cue serves the rest of the list.
            last = end
            end = first + 1
            while roles[end] & m.FURTHER:
                end += 1
            if not role & m.FORWARD or role & m.REACH < m.CLAUSE or role & m.NEGATED or last >= end:
                continue
        else:
            for token in range(first, end):
                if not roles[token]:
                    roles[token] = role | (m.FURTHER if token > first else 0)
        acting[found, 0], acting[found, 1], acting[found, 2] = first, end, role
        found += role & (m.ACTS | m.EXAMPLES) != 0
        taken = end
    return roles, acting[:found]
