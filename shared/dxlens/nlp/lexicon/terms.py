"""Reads tokens as terms: words or fixed expressions, each with a meaning and a role.

A meaning is a number. "Renal" and "kidney" share one, and that of "CKD" is the sum of those of
"chronic", "kidney" and "disease". A phrase's key is the sum of its meanings, so word order is
free, except around a link: "A due to B" is not "B due to A".
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dxlens.kernels.compiling import helper, step
from dxlens.kernels.hashing import joined
from dxlens.kernels.lookup import Table, row_of, rows_of
from dxlens.nlp.tokenizer.flags import BREAK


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
# The columns of a glossary.
_ROLE, _MEANING = 1, 2
_LINK_FACTOR = 0x2545F4914F6CDD1D


class Terms(NamedTuple):
    """A text's terms, each from its first token to the token after its last."""

    meanings: NDArray[np.int64]
    roles: NDArray[np.uint8]
    firsts: NDArray[np.int32]
    afters: NDArray[np.int32]


@step
def read_terms(hashes: NDArray[np.int64], flags: NDArray[np.int32], glossary: Table) -> Terms:
    """The longest term at each token. Words that the glossary lacks leave gaps."""
    size = len(hashes)
    meanings, roles = np.empty(size, np.int64), np.empty(size, np.uint8)
    firsts, afters = np.empty(size, np.int32), np.empty(size, np.int32)
    rows = rows_of(glossary, hashes)
    for token in range(size):
        row = rows[token]
        meanings[token], roles[token] = glossary.rows[row, _MEANING], glossary.rows[row, _ROLE]
        afters[token] = token + 1
    # Many words can start an expression, and few do. These loops find which, without a branch.
    openings = count = 0
    for token in range(size - 1):
        firsts[np.uint64(openings)] = token
        openings += (roles[token] & CONTINUES != 0) & (flags[token + 1] & BREAK == 0)
    for at in range(openings):
        place = np.uint64(firsts[at])
        firsts[np.uint64(count)] = place
        count += row_of(glossary, joined(hashes[place], hashes[place + np.uint64(1)])) != 0
    reached = 0
    for token in firsts[:count]:
        if token < reached:
            continue
        key, after, role = hashes[token], token + 1, CONTINUES
        while role & CONTINUES and after < size and not flags[after] & BREAK:
            key, after = joined(key, hashes[after]), after + 1
            row = row_of(glossary, key)
            role = glossary.rows[row, _ROLE]
            if role & ROLE:
                meanings[token], roles[token] = glossary.rows[row, _MEANING], role
                afters[token] = reached = after
        for inside in range(token + 1, reached):
            roles[inside] = Role.NONE
    count = 0
    for token in range(size):
        role, term = roles[token] & ROLE, np.uint64(count)
        meanings[term], roles[term] = meanings[token], role
        firsts[term], afters[term] = token, afters[token]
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
