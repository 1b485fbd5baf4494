"""Reads tokens as terms: words or fixed expressions, each with a meaning and a role.

A meaning is a number. "Renal" and "kidney" share one, and that of "CKD" is the sum of those of
"chronic", "kidney" and "disease". A phrase's key is the sum of its meanings, so word order is
free, except around a link: "A due to B" is not "B due to A".
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dxlens.text.flags import BREAK
from dxlens.text.hashing import joined, slot_of


class Role(IntEnum):
    """From FILLER on, a term may follow its phrase after a comma: "diabetes, type 2"."""

    NONE = 0  # Only the start of a longer expression.
    WORD = 1
    SHORTHAND = 2  # Names nothing when alone: the "ca" of "breast ca".
    LINK = 3  # What stands on one side of it may not move to the other.
    FILLER = 4  # Means nothing.
    QUALIFIER = 5
    DETAIL = 6  # Skipped inside a phrase that ICD does not subdivide by it.
    SIDE = 7  # The same, but skipped only if skipping the details is not enough.


# Added to a role when a longer expression starts with the term.
CONTINUES = 8


class Glossary(NamedTuple):
    """A hash table of terms: `meanings` and `roles` go by the slot in `keys`."""

    keys: NDArray[np.int64]
    meanings: NDArray[np.int64]
    roles: NDArray[np.uint8]


@njit(nogil=True)
def read_terms(
    hashes: NDArray[np.int64], flags: NDArray[np.int32], glossary: Glossary
) -> tuple[NDArray[np.int64], NDArray[np.uint8], NDArray[np.int32], NDArray[np.int32]]:
    """Meaning, role, first token and token after the last, of each term. Other words leave gaps."""
    meanings, roles = np.empty(len(hashes), np.int64), np.empty(len(hashes), np.uint8)
    firsts, afters = np.empty(len(hashes), np.int32), np.empty(len(hashes), np.int32)
    count = token = 0
    while token < len(hashes):
        key, after = hashes[token], token + 1
        slot = longest = slot_of(glossary.keys, key)
        following = after
        while glossary.roles[slot] & CONTINUES and following < len(hashes):
            if flags[following] & BREAK:
                break
            key = joined(key, hashes[following])
            slot = slot_of(glossary.keys, key)
            following += 1
            if glossary.roles[slot] % CONTINUES:
                longest, after = slot, following
        role = glossary.roles[longest] % CONTINUES
        meanings[count], roles[count] = glossary.meanings[longest], role
        firsts[count], afters[count] = token, after
        count += role != Role.NONE
        token = after
    return meanings[:count], roles[:count], firsts[:count], afters[:count]


@njit(nogil=True, forceinline=True)
def extended(key: int, meaning: int, role: int) -> int:
    """The key of a phrase with one more term."""
    return joined(key, meaning) if role == Role.LINK else key + meaning
