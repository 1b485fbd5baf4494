"""The tokenizer's pass over every character, and ways to read a word eight bytes at a time.

These arrays have a byte for each character, after a margin of MARGIN bytes:
classes: the character's class.
letters: its plain small letter.
traits: the flags of a word that starts there, and whether one starts or ends there.
"""

import numpy as np
from numpy.typing import NDArray

from dxlens.kernels.compiling import Bytes, Ints, Longs, helper, kernel
from dxlens.kernels.hashing import joined
from dxlens.kernels.intrinsics import eight_bytes, trailing_zeros
from dxlens.nlp.tokenizer import characters as c
from dxlens.nlp.tokenizer import flags as f

MARGIN = 8  # So that any word's last eight bytes can be loaded.
SHORT = 16
PLAIN_FLAGS = f.CAPITALS | f.CAPITALISED | f.NUMBER | f.SPACE | f.COMMA
PUNCTUATED = 1 << 6  # In traits, more than a blank or a comma stands before the word.
MARKED = 1 << 7  # In traits, a word starts or ends here.
_EACH = 0x0101010101010101
_GATHER = 0x0102040810204080
# The high bit of a letter asks for a closer look: the "ae" of "haem", the "Is" of "UTIs".
_MAY_FOLD = 0x80
PLAIN = 0x7F * _EACH
# By a word's length, the masks of its first and second eight bytes.
_KEEP = (np.tri(SHORT + 1, SHORT, -1, np.uint8) * 0xFF).view(np.int64)
_A, _C, _E, _O, _S, _U, _NINE = b"aceosu9"
_BLANK, _COMMA = map(c.class_of, " ,")


@helper
def is_small(kind: int) -> bool:
    return (kind >= _A) & (kind < c.IRREGULAR)


@helper
def _in_word(kind: int) -> bool:
    return np.uint8(kind & 0x7F) >= c.FIRST_LETTER  # type: ignore[return-value]


@helper
def find_marked(traits: Bytes, edges: Ints | Longs) -> int:
    """Put the places of the MARKED bytes in `edges`, and count them. Bytes come in 64s."""
    count = 0
    for block in range(0, len(traits), 64):
        bits = np.int64(0)
        for part in range(0, 64, 8):
            spread = np.uint64(eight_bytes(traits, block + part) >> 7 & _EACH)
            bits |= np.int64(spread * np.uint64(_GATHER) >> np.uint64(56)) << part
        while bits:
            edges[np.uint64(count)] = block + trailing_zeros(bits)
            count += 1
            bits &= bits - 1
    return count


@kernel
def scan(
    text: NDArray[np.uint32],
    table: Bytes,
    classes: Bytes,
    letters: Bytes,
    traits: Bytes,
    edges: Longs,
) -> int:
    """Fill in the arrays, and count the words. `edges` gets each word's start and end in turn.

    The loops take no branch, so that they compile to vector instructions.
    """
    for at in range(len(text)):
        classes[at + MARGIN] = table[text[at]]
    for at in range(len(traits)):
        last, this = classes[at], classes[at + 1]
        left, right = np.uint8(last & 0x7F), np.uint8(this & 0x7F)
        may_fold = ((left == _A) | (left == _O)) & (right == _E) | (left == _U) & (right == _C)
        may_fold |= (right == c.IRREGULAR) | (last >= c.CAPITAL) & (this == _S)
        letters[at + 1] = right | may_fold * _MAY_FOLD
    for at in range(len(traits) - 3):
        third, second, last, this = classes[at], classes[at + 1], classes[at + 2], classes[at + 3]
        following, beyond = classes[at + 4], classes[at + 5]
        capital, blank = this >= c.CAPITAL, last == _BLANK
        small = is_small(following) | _in_word(following) & is_small(beyond)
        comma = blank & (second == _COMMA)
        plain = blank & _in_word(second) | comma & _in_word(third)
        written = (capital & ~small) * f.CAPITALS | capital * f.CAPITALISED
        written |= (this <= _NINE) * f.NUMBER | blank * f.SPACE | comma * f.COMMA
        traits[at + 3] = written | ~plain * PUNCTUATED | (_in_word(last) ^ _in_word(this)) * MARKED
    return find_marked(traits, edges) // 2


@helper
def load_word(letters: Bytes, first: int, last: int) -> tuple[int, int]:
    """A word's first sixteen letters, as two numbers."""
    size = np.uint64(min(last - first, SHORT))
    return eight_bytes(letters, first) & _KEEP[size, 0], eight_bytes(letters, first + 8) & _KEEP[
        size, 1
    ]


@helper
def needs_folding(head: int, rest: int, size: int) -> bool:
    return ((head | rest) & ~PLAIN != 0) | (size > SHORT)


@helper
def word_hash(letters: Bytes, first: int, last: int) -> int:
    head, rest = load_word(letters, first, last)
    value = joined(head, rest)
    for at in range(first + SHORT, last, 8):
        value = joined(value, load_word(letters, at, last)[0])
    return value
