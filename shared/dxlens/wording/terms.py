"""Reads tokens as terms: words or fixed expressions, each with a meaning and a role.

A meaning is a number. "Renal" and "kidney" share one, and that of "CKD" is the sum of those of
"chronic", "kidney" and "disease". A phrase's key is the sum of its meanings, so word order is
free, except around a link: "A due to B" is not "B due to A".
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dxlens.text.compiling import helper, step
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


# The bits of a role, and one more that says a longer expression starts with the term.
ROLE, CONTINUES = 7, 8
_LINK_FACTOR = 0x2545F4914F6CDD1D


class Glossary(NamedTuple):
    """A hash table of terms: `meanings` and `roles` go by the slot in `keys`."""

    keys: NDArray[np.int64]
    meanings: NDArray[np.int64]
    roles: NDArray[np.uint8]


class Terms(NamedTuple):
    """A text's terms, each from its first token to the token after its last."""

    meanings: NDArray[np.int64]
    roles: NDArray[np.uint8]
    firsts: NDArray[np.int32]
    afters: NDArray[np.int32]


@step
def read_terms(hashes: NDArray[np.int64], flags: NDArray[np.int32], glossary: Glossary) -> Terms:
    """The longest term at each token. Words that the glossary lacks leave gaps."""
    keys, meanings_by_slot, roles_by_slot = glossary
    meanings, roles = np.empty(len(hashes), np.int64), np.empty(len(hashes), np.uint8)
    firsts, afters = np.empty(len(hashes), np.int32), np.empty(len(hashes), np.int32)
    count = after = 0
    for token in range(len(hashes)):
        if token < after:
            continue
        key, after = hashes[token], token + 1
        slot = longest = np.uint64(slot_of(keys, key))
        following = after
        while roles_by_slot[slot] & CONTINUES and following < len(hashes):
            if flags[following] & BREAK:
                break
            key = joined(key, hashes[following])
            slot = np.uint64(slot_of(keys, key))
            following += 1
            if roles_by_slot[slot] & ROLE:
                longest, after = slot, following
        role, term = roles_by_slot[longest] & ROLE, np.uint64(count)
        meanings[term], roles[term] = meanings_by_slot[longest], role
        firsts[term], afters[term] = token, after
        count += role != Role.NONE
    return Terms(meanings[:count], roles[:count], firsts[:count], afters[:count])


@helper
def extended(key: int, meaning: int, role: int) -> int:
    """The key of a phrase with one more term."""
    return key * (_LINK_FACTOR if role == Role.LINK else 1) + meaning


@helper
def extended_bare(key: int, meaning: int, role: int) -> int:
    """The same, for the key that leaves out details and sides."""
    return extended(key, meaning if role < Role.DETAIL else 0, role)
