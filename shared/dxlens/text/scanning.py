"""The tokenizer's passes over every character and every word, eight bytes at a time.

Places count from MARGIN bytes before the text. An array of "eights" holds, for each place, the
eight bytes from there as one number. `edges` holds each word's start and end in turn.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from dxlens.text import characters as c
from dxlens.text import flags as f
from dxlens.text.compiling import Bytes, Ints, Longs, helper
from dxlens.text.hashing import joined
from dxlens.text.spelling import first_rule

MARGIN = 8  # So that any word's last eight bytes can be loaded.
SHORT = 16
# A character's traits. _ODD asks for a closer look: the "ae" of "haem", the "Is" of "UTIs".
_EDGE, _UPPER, _LOWER, _ODD = 1, 2, 4, 8
_EACH = 0x0101010101010101
ANY_ODD = _ODD * _EACH
_GATHER = 0x0102040810204080
# By a word's length, the masks of its first and second eight bytes.
KEEP = (np.tri(SHORT + 1, SHORT, -1, np.uint8) * 0xFF).view(np.int64)
_PLAIN = f.SPACE | f.COMMA | f.COLON | f.SEMICOLON | f.SLASH | f.OPEN | f.CLOSE
_A, _C, _E, _O, _S, _U, _NINE = b"aceosu9"


@helper
def classify(
    text: NDArray[np.uint32], table: Bytes, classes: Bytes, letters: Bytes, traits: Bytes
) -> None:
    for at in range(len(text)):
        classes[at + MARGIN] = table[text[at]]
    letters[0] = traits[0] = 0
    for at in range(len(traits) - 1):
        last, this = classes[at], classes[at + 1]
        left, right = np.uint8(last & 0x7F), np.uint8(this & 0x7F)
        edge = (left >= c.FIRST_LETTER) ^ (right >= c.FIRST_LETTER)
        odd = ((left == _A) | (left == _O)) & (right == _E) | (left == _U) & (right == _C)
        odd |= (right == c.IRREGULAR) | (last >= c.CAPITAL) & (this == _S)
        lower = (this >= _A) & (this < c.IRREGULAR)
        letters[at + 1] = right
        traits[at + 1] = edge * _EDGE | (this >= c.CAPITAL) * _UPPER | lower * _LOWER | odd * _ODD


@helper
def find_edges(traits: Longs, edges: Ints) -> int:
    """Where words start and end, in turn."""
    count = 0
    for block in range(len(traits) // 8):
        bits = 0
        for part in range(8):
            eight = np.uint64(traits[8 * block + part] & _EACH) * np.uint64(_GATHER)
            bits |= np.int64(eight >> np.uint64(56)) << 8 * part
        while bits:
            edges[np.uint64(count)] = 64 * block + trailing_zeros(bits)
            count += 1
            bits &= bits - 1
    return count


@helper
def traits_of(eight_traits: Longs, start: int, end: int) -> int:
    """The traits of a word's first sixteen characters, spread over eight bytes."""
    size = np.uint64(min(end - start, SHORT))
    first, second = eight_traits[np.uint64(start)], eight_traits[np.uint64(start + 8)]
    return first & KEEP[size, 0] | second & KEEP[size, 1]


@helper
def written(classes: Bytes, eight_traits: Longs, start: int, end: int) -> int:
    """The flags that say how a word is written."""
    seen, initial = traits_of(eight_traits, start, end), classes[np.uint64(start)]
    capitals = (seen & _LOWER * _EACH == 0) & (seen & _UPPER * _EACH != 0)
    capitalised, number = initial >= c.CAPITAL, initial <= _NINE
    return capitals * f.CAPITALS | capitalised * f.CAPITALISED | number * f.NUMBER


@helper
def read_flags(classes: Bytes, eight_traits: Longs, edges: Ints, marks: Ints, noted: Ints) -> int:
    """Flag each word, and note those that follow more than a blank or a comma."""
    count, gap = 0, -MARGIN
    for word in range(len(marks)):
        start, end = edges[2 * word], edges[2 * word + 1]
        # The word before has no flags, so a gap of one may be read as two.
        mark = (
            c.GAP_FLAGS[classes[np.uint64(start - 1)]] | c.GAP_FLAGS[classes[np.uint64(start - 2)]]
        )
        marks[word] = mark | written(classes, eight_traits, start, end)
        noted[np.uint64(count)] = word
        count += (start - gap > 2) | (mark & ~_PLAIN != 0)
        gap = end
    return count


@helper
def _short_hash(eights: Longs, first: int, last: int) -> int:
    size = np.uint64(min(last - first, SHORT))
    head, rest = eights[np.uint64(first)], eights[np.uint64(first + 8)]
    return joined(head & KEEP[size, 0], rest & KEEP[size, 1])


@helper
def word_hash(eights: Longs, first: int, last: int) -> int:
    value = _short_hash(eights, first, last)
    for at in range(first + SHORT, last, 8):
        value = joined(value, eights[at] & KEEP[min(last - at, 8), 0])
    return value


@helper
def read_hashes(eights: Longs, eight_traits: Longs, edges: Ints, hashes: Longs, noted: Ints) -> int:
    """Hash each word as it stands, and note those whose spelling may fold."""
    count = 0
    for word in range(len(hashes)):
        start, end = edges[2 * word], edges[2 * word + 1]
        hashes[word] = _short_hash(eights, start, end)
        odd = (traits_of(eight_traits, start, end) & ANY_ODD != 0) | (end - start > SHORT)
        noted[np.uint64(count)] = word
        count += odd | (first_rule(eights[np.uint64(end - 8)]) >= 0)
    return count
