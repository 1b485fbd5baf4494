"""From the marks of cues and headings to each token's one assertion."""

import numpy as np

from dxlens.kernels.compiling import Rows, as_int, kernel
from dxlens.kernels.hashing import joined
from dxlens.nlp.assertions import cue_flags as m
from dxlens.nlp.reading import PRECEDENCE

_ASSERTIONS = np.array(PRECEDENCE, np.int64)
_MARKS = np.array([m.MARK_OF[assertion] for assertion in PRECEDENCE], np.int64)

# A slot of a hash table: a code or a word, and the marks of its later denials.
_DENIAL = np.dtype([("key", np.int64), ("marks", np.int64)])


def settle(words: Rows, phrases: Rows) -> None:
    denials = np.zeros(2 << _add_implied(words).bit_length(), _DENIAL)
    _overrule(words, phrases, denials)


@kernel
def _add_implied(words: Rows) -> int:
    """Add what each heading implies. Returns how many tokens may be denials."""
    denials = 0
    for token in range(len(words)):
        word = words[token]
        # What a cue calls present is so under any heading, and is still coded once it resolves.
        if not word.marks & m.PRESENT:
            over = word.marks & ~word.implied & m.RESOLVED
            word.marks |= word.implied & ~m.RESOLVED | (m.HISTORICAL if over else 0)
        denials += word.marks & m.NEGATED != 0
    return denials


@kernel
def _overrule(words: Rows, phrases: Rows, denials: Rows) -> None:
    """Let later denials overrule earlier mentions, and give each token its assertion.

    Any denial of a code negates its earlier uncertain mentions. "Ruled out" negates the present
    ones too, and the uncertain mentions of the same word.
    """
    row, mask = len(phrases) - 1, len(denials) - 1
    for token in range(len(words) - 2, -1, -1):
        word = words[token]
        doubted_word = not word.role and word.marks & (m.UNCERTAIN | m.RULED_OUT)
        opens_finding = word.role & (m.FINDING | m.CONTINUATION) == m.FINDING
        if not (doubted_word or opens_finding) or word.marks & (m.HISTORICAL | m.FAMILY):
            continue
        key, end = word.hash, token + 1
        if word.role:
            while phrases[row].first > token:
                row -= 1
            key, end = joined(1, as_int(phrases[row].target)), phrases[row].after
        slot = key & mask
        while denials[slot].key and denials[slot].key != key:
            slot = slot + 1 & mask
        denial = denials[slot]
        if word.marks & m.NEGATED:
            if not word.marks & m.HYPOTHETICAL:  # "If it is ruled out" settles nothing.
                denial.key, denial.marks = key, denial.marks | word.marks
        elif denial.marks & (m.NEGATED if word.marks & m.UNCERTAIN else m.RULED_OUT):
            for each in range(token, end):
                words[each].marks |= m.NEGATED
    for token in range(len(words)):
        word = words[token]
        if word.marks:
            for rank in range(len(_MARKS) - 1, -1, -1):
                word.assertion = _ASSERTIONS[rank] if word.marks & _MARKS[rank] else word.assertion
