"""What each character folds to, and what part it plays.

CLASSES gives every character one byte: a kind of punctuation, or from FIRST_LETTER on its plain
small letter, with the high bit for a capital. SPELLINGS has the letters of each IRREGULAR one.
"""

import unicodedata
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from dxlens.nlp.tokenizer import flags

FIRST_LETTER = ord("0")
CAPITAL = 0x80
# Part of a word, but not as one plain letter: an apostrophe, a lone accent, a ligature, Greek.
IRREGULAR = 0x7F
# A spelling is up to three bytes, then their count, then whether it is an accent.
WIDTH_SHIFT, ACCENT = 24, 1 << 26

_PUNCTUATION = {
    "": 0,
    " ": flags.SPACE,
    ",、": flags.COMMA,
    ";": flags.SEMICOLON,
    "|": flags.SEMICOLON | flags.DASH,
    "\t": flags.SPACE | flags.DASH,
    ":=": flags.COLON,
    "!。¡¿": flags.STOP,
    ".…": flags.DOT,
    "?": flags.QUESTION,
    "-‐‑‒–−": flags.HYPHEN,
    "—―": flags.HYPHEN | flags.DASH,
    "/\\": flags.SLASH,
    "([{": flags.OPEN,
    ")]}": flags.CLOSE,
    "#": flags.BULLET | flags.HASH,
    "•‣⁃▪●◦■□·\uf0b7": flags.BULLET,
    "☐": flags.OPEN | flags.CLOSE,
    "☑☒✓✔": flags.PLUS,
    "*": 0,
    "&": flags.AMPERSAND,
    "+": flags.PLUS,
    "\r": flags.NEW_LINE | flags.SPACE,
    "\n\v\f\x85\u2028\u2029": flags.NEW_LINE | flags.SPACE,
}
_SILENT = "'’‘ʼ`´＇\xad\u200b\u200c\u200d\u2060\ufeff"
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
_ACCENTS = range(0x300, 0x370)
_TILDE = "\u0303"


def class_of(mark: str) -> int:
    return next(kind for kind, marks in enumerate(_PUNCTUATION) if mark in marks)


def _fold(character: str) -> bytes:
    letters = unicodedata.normalize("NFKD", character).casefold().translate(_UNDECOMPOSED)
    # The tilde stays, or the Spanish for "year" would read as "anus".
    letters = letters.replace(_TILDE, "~")
    return "".join(each for each in letters if not unicodedata.combining(each)).encode()[:3]


def _spelling(folded: bytes) -> int:
    return len(folded) << WIDTH_SHIFT | int.from_bytes(folded, "little")


def _build() -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    # Characters past these (emoji, mostly) are symbols, and their pages are never written.
    points = np.arange(0x10000, dtype=np.int32)
    characters = points.view("U1")
    classes = np.zeros(0x110000, np.uint8)
    classes[points[np.strings.isalnum(characters)]] = IRREGULAR
    classes[points[np.strings.isspace(characters)]] = class_of(" ")
    spellings = points | _spelling(b"\0\0\x80")
    for point in chain(*_FOLDED):
        if classes[point] == IRREGULAR:
            folded = _fold(chr(point))
            spellings[point] = _spelling(folded)
            plain = folded[0] if len(folded) == 1 and folded.isalnum() else IRREGULAR
            classes[point] = plain | CAPITAL * chr(point).isupper()
    for point in _ACCENTS:
        classes[point], spellings[point] = IRREGULAR, ACCENT | _spelling(_fold(chr(point)))
    for kind, marks in enumerate(_PUNCTUATION):
        classes[[ord(mark) for mark in marks]] = kind
    classes[0xFF01:0xFF5F] = classes[0x21:0x7F]
    silent = [ord(mark) for mark in _SILENT + "｀"]
    classes[silent], spellings[silent] = IRREGULAR, 0
    return classes, spellings


CLASSES, SPELLINGS = _build()
# The flags of each class; a letter has none.
GAP_FLAGS = np.pad(np.array([*_PUNCTUATION.values()], np.int32), (0, 256 - len(_PUNCTUATION)))
