"""One table that says, for each character, what it folds to and what part it plays.

An entry holds up to three folded bytes, then their count, then (from bit 32) the character's kind:
the punctuation bits of `flags`, or the bits below.
"""

import unicodedata
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from dxlens.text import flags

UPPER, LOWER, DIGIT = 1 << 0, 1 << 1, 1 << 2
WORD = 1 << 22
SILENT = 1 << 23  # Part of a word that adds no letter to it: an apostrophe, an accent.
ACCENT = 1 << 24
# The two halves of the pairs that may be British: "ae" and "oe", and the "uc" of "leuco".
A_OR_O, U, E, C = 1 << 25, 1 << 26, 1 << 27, 1 << 28
LAST = 0xFFFF  # Characters past this one (emoji, mostly) read as it does: as a symbol.

_PUNCTUATION = {
    ",、": flags.COMMA,
    ";|": flags.SEMICOLON,
    ":=": flags.COLON,
    "!。¡¿": flags.STOP,
    ".": flags.DOT,
    "?": flags.QUESTION,
    "-‐‑‒–−": flags.HYPHEN,
    "—―": flags.HYPHEN | flags.DASH,
    "/\\": flags.SLASH,
    "([{": flags.OPEN,
    ")]}": flags.CLOSE,
    "#•‣⁃▪●◦■□·\uf0b7": flags.BULLET,
    "&": flags.AMPERSAND,
    "+": flags.PLUS,
    "\n\r\v\f\x85\u2028\u2029": flags.NEW_LINE | flags.SPACE,
    "'’‘ʼ`´\xad\u200b\u200c\u200d\u2060\ufeff": WORD | SILENT,
}
_PAIRS = {"a": A_OR_O, "o": A_OR_O, "u": U, "e": E, "c": C}
_UNDECOMPOSED = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})
# Latin, Greek and Cyrillic; raised digits and Roman numerals; ligatures; full-width forms.
_FOLDED = (
    range(0x530),
    range(0x1E00, 0x1F00),
    range(0x2070, 0x208A),
    range(0x2160, 0x2180),
    range(0xFB00, 0xFB07),
    range(0xFF01, 0xFF5F),
)
_TILDE = "\u0303"


def _fold(character: str) -> bytes:
    letters = unicodedata.normalize("NFKD", character).casefold().translate(_UNDECOMPOSED)
    # The tilde stays, or the Spanish for "year" would read as "anus".
    letters = letters.replace(_TILDE, "~")
    return "".join(each for each in letters if not unicodedata.combining(each)).encode()[:3]


def _entry(kind: int, folded: bytes = b"") -> int:
    return kind << 32 | len(folded) << 24 | int.from_bytes(folded, "little")


def _letter(character: str) -> int:
    folded = _fold(character)
    kind = WORD | UPPER * character.isupper() | LOWER * character.islower()
    kind |= DIGIT * character.isdigit()
    for letter in folded:
        kind |= _PAIRS.get(chr(letter), 0)
    # A ligature can be a whole pair.
    return _entry(kind | SILENT * (len(folded) > 1), folded)


def _build() -> NDArray[np.int64]:
    points = np.arange(LAST + 1, dtype=np.int64)
    characters = points.astype(np.uint32).view("U1")
    table = np.where(np.strings.isalnum(characters), _entry(WORD, b"\0\0\x80") | points, 0)
    table[np.strings.isspace(characters)] = _entry(flags.SPACE)
    for point in chain(*_FOLDED):
        if chr(point).isalnum():
            table[point] = _letter(chr(point))
    for point in range(0x300, 0x370):
        table[point] = _entry(WORD | SILENT | ACCENT, _fold(chr(point)))
    for marks, kind in _PUNCTUATION.items():
        table[[ord(mark) for mark in marks]] = _entry(kind)
    table[0xFF01:0xFF5F] = table[0x21:0x7F]
    return table


TABLE = _build()
