"""What the punctuation between two words means: a sentence's end, a hard wrap, a sign."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dxlens.text import flags as f
from dxlens.text.spelling import pack

# A full stop after one of these ends no sentence.
_TITLES = np.array([pack(word) for word in ("dr", "mr", "mrs", "vs", "dra", "sr", "sra")])
# Nor does one after these, or after a single letter, unless a capital follows.
_SHORTENED_WORDS = "prn po bid tid qid approx etc hx pt st neg poss prob susp wk mg sp spp staph"
_SHORTENED = np.array([pack(word) for word in _SHORTENED_WORDS.split()])
# No statement ends with one of these (as folded), so the next line carries it on.
_CONNECTIVE_WORDS = (
    "of or and nor with without for to in on the an any no not deny denied has had have is "
    "was were by from as if vs versus his her known de del con sin ni y"
)
_CONNECTIVES = np.array([pack(word) for word in _CONNECTIVE_WORDS.split()])
_WRAPPED_WIDTHS = 50, 135
_LF, _CR, _BLANK, _STAR, _OPEN, _CLOSE, _DOT = b"\n\r *()."
_LINE_BREAKS = np.array([_LF, _CR, 0x0B, 0x0C, 0x85, 0x2028, 0x2029])


@njit(nogil=True)
def _among(word: int, listed: NDArray[np.int64]) -> bool:
    found = False
    for each in listed:
        found |= each == word
    return found


@njit(nogil=True)
def read_dot(mark: int, size: int, before: int, before_size: int) -> int:
    """STOP if the full stop before a word ends a sentence. `before` is the packed last word."""
    if not mark & f.SPACE and not mark & f.COMMA:
        inside = mark & f.NUMBER or (before_size == 1 and (size == 1 or not mark & f.CAPITALISED))
        return 0 if inside else f.STOP
    if mark & (f.CAPITALISED | f.NEW_LINE):
        return 0 if _among(before, _TITLES) else f.STOP
    initial = before_size == 1 and before > 0x39
    return 0 if initial or _among(before, _TITLES) or _among(before, _SHORTENED) else f.STOP


@njit(nogil=True)
def read_lines(
    text: NDArray[np.uint32], gap: int, start: int, end: int, mark: int, line: int
) -> tuple[int, int, int]:
    """The line breaks of `text[gap:start]`: their flags, the width of the line that they end,
    and where the new one starts."""
    breaks, width, found = 0, gap - line, 0
    for at in range(gap, start):
        if _among(text[at], _LINE_BREAKS):
            breaks += text[at] != _LF or at == 0 or text[at - 1] != _CR
            line = at + 1
        elif breaks and text[at] > _BLANK and text[at] != _OPEN and mark & f.SPACE:
            # A dash or a star that opens the line.
            if text[at] == _STAR or mark & f.HYPHEN:
                found |= f.BULLET
    numbered = mark & f.NUMBER and end - start <= 2 and end + 1 < len(text)
    if numbered and text[end + 1] <= _BLANK and (text[end] == _DOT or text[end] == _CLOSE):
        found |= f.BULLET
    return found | (f.PARAGRAPH if breaks > 1 else 0), width, line


@njit(nogil=True)
def read_wrap(mark: int, width: int, before: int, before_mark: int, opening: int) -> int:
    """Whether a line is a hard wrap (0) or a new statement. `opening` holds the flags of the
    first word of the line before."""
    if mark & f.SENTENCE:
        return f.ITEM | f.LINE
    if mark & (f.COMMA | f.SLASH | f.HYPHEN) or _among(before, _CONNECTIVES):
        return 0
    full = _WRAPPED_WIDTHS[0] <= width <= _WRAPPED_WIDTHS[1]
    if not mark & (f.CAPITALISED | f.NUMBER):
        # Short lines that all start small are a list, though a term may still span two.
        listed = not opening & f.CAPITALISED and opening & (f.ITEM | f.STOP)
        return f.ITEM if listed and not full and width < 30 else 0
    if full and mark & (f.CAPITALS | f.NUMBER):
        return 0
    return f.ITEM if mark & before_mark & f.CAPITALS else f.ITEM | f.LINE


@njit(nogil=True)
def read_signs(text: NDArray[np.uint32], gap: int, start: int, mark: int) -> tuple[int, int]:
    """The flags that dashes and question marks give to the words after and before them."""
    after = before = 0
    first = text[gap] if gap < start else _BLANK
    if mark & f.QUESTION:
        if gap > 0 and first == 0x3F and (mark & f.SPACE or start == len(text)):
            before, after = f.QUESTION_AFTER, f.STOP
        elif mark & f.CLOSE and not mark & f.SENTENCE and gap > 0:
            before = f.QUESTION_AFTER
        else:
            after = f.QUESTION_BEFORE
    if mark & f.HYPHEN:
        if mark & f.SPACE and (first <= _BLANK or not mark & f.NEW_LINE):
            after |= f.DASH
        opens = gap == 0
        for at in range(gap, start - 2):
            if (
                text[at] == _OPEN
                and text[at + 2] == _CLOSE
                and text[at + 1] in (0x2D, 0x2212, 0x2013)
            ):
                # The sign belongs to the word that no other punctuation parts it from.
                closes = at + 4 < start or start == len(text) or text[start - 1] != _BLANK
                closes = closes and at + 3 < start or start == len(text)
                if closes and not opens:
                    before |= f.MINUS_AFTER
                else:
                    after |= f.MINUS_BEFORE
                break
            opens |= text[at] != _BLANK and text[at] != 0x3A
    return after, before
