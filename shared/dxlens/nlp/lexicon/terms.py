"""Reads tokens as terms: words or fixed expressions, each with a meaning and a role.

A meaning is a number. "Renal" and "kidney" share one, and that of "CKD" is the sum of those of
"chronic", "kidney" and "disease". A phrase's key is the sum of its meanings, so word order is
free, except around a link: "A due to B" is not "B due to A".
"""

from enum import IntEnum

import numpy as np

from dxlens.kernels.compiling import Ints, Longs, Rows, helper, kernel
from dxlens.kernels.hashing import joined, multiply_add
from dxlens.kernels.lookup import Table, row_of
from dxlens.nlp.tokenizer.flags import BREAK, STOP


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

TERM = np.dtype(
    [
        ("meaning", np.int64),
        ("role", np.int64),
        ("first", np.int64),  # Its first token.
        ("after", np.int64),  # The token after its last.
        ("flags", np.int64),  # Those of its first token.
        ("next_flags", np.int64),  # Those of the token after it, or STOP.
        ("adjacent", np.int64),  # Whether it follows the term before it with no word between.
        # The matcher fills in the phrase to take here, and what all phrases from here on score.
        ("entry", np.int64),
        ("phrase_last", np.int64),
        ("score", np.int64),
    ]
)


def read_terms(hashes: Longs, flags: Ints, glossary: Table) -> Rows:
    """The longest TERM at each token, and then an empty row. Unknown words leave gaps.

    glossary: by a term's hash, its role as `value`, and its `meaning`.
    """
    terms = np.empty(len(hashes) + 1, TERM)
    return terms[: _read_terms(hashes, flags, glossary, terms) + 1]


@kernel
def _read_terms(hashes: Longs, flags: Ints, glossary: Table, terms: Rows) -> int:
    size = len(hashes)
    count = first = 0
    reached = -1
    while True:
        term = terms[count]
        term.meaning = term.role = term.adjacent = term.entry = term.phrase_last = term.score = 0
        if first == size:
            return count
        key, after, term.after = hashes[first], first + 1, first + 1
        while True:
            known = glossary[row_of(glossary, key)]
            if known.value & ROLE:
                term.meaning, term.role, term.after = known.meaning, known.value & ROLE, after
            if not known.value & CONTINUES or after == size or flags[after] & BREAK:
                break
            key, after = joined(key, hashes[after]), after + 1
        if term.role:
            term.first, term.flags, term.adjacent = first, flags[first], first == reached
            term.next_flags = flags[term.after] if term.after < size else STOP
            count, reached = count + 1, term.after
        first = term.after


@helper
def extended(key: int, meaning: int, role: int) -> int:
    """The key of a phrase with one more term."""
    return multiply_add(key, _LINK_FACTOR if role == Role.LINK else 1, meaning)


@helper
def extended_bare(key: int, meaning: int, role: int) -> int:
    """The same, for the bare key, which leaves out details and sides."""
    return extended(key, meaning if role < Role.DETAIL else 0, role)
