"""What the punctuation between two words means: a sentence's end, a hard wrap, a sign.

`text` holds each character's class. `before` is the start of the last word, packed.
"""

import numpy as np

from dxlens.kernels.compiling import Bytes, Ints, Longs, helper
from dxlens.nlp.tokenizer import flags as f
from dxlens.nlp.tokenizer.characters import FIRST_LETTER, GAP_FLAGS, class_of
from dxlens.nlp.tokenizer.scanning import MARGIN, PLAIN, load_word
from dxlens.nlp.tokenizer.spelling import pack


def _packed(words: str) -> Longs:
    return np.array([pack(word) for word in words.split()])


# A full stop after one of these ends no sentence.
_TITLES = _packed("dr mr mrs vs dra sr sra")
# Nor does one after these, or after a single letter, unless a capital follows.
_SHORTENED = _packed("prn po bid tid qid approx etc hx pt st neg poss prob susp mg sp spp staph")
# No statement ends with one of these, so the next line carries it on.
_CONNECTIVES = _packed(
    "of or and nor with without for to in on the an any not denies denied has had have is was were "
    "by from as if vs versus his her de del con sin ni"
)
_NARROWEST, _WIDEST = 50, 135  # Of the lines of hard-wrapped text.
_LONGEST_ITEM = 30
_BLANK, _RETURN, _FEED, _COMMA, _COLON, _DOT = map(class_of, " \r\n,:.")
_OPEN, _CLOSE, _HYPHEN, _PLUS, _STAR, _QUESTION = map(class_of, "()-+*?")
_BOX, _TICK = map(class_of, "☐☑")
_X = ord("x")


@helper
def _among(word: int, listed: Longs) -> bool:
    found = False
    for at in range(len(listed)):
        found |= listed[at] == word
    return found


@helper
def _read_dot(mark: int, size: int, before: int) -> int:
    """STOP if the full stop before a word of this size ends a sentence."""
    initial = ord("a") <= before <= ord("z")
    if not mark & (f.SPACE | f.COMMA):
        inside = mark & f.NUMBER or (initial and (size <= 2 or not mark & f.CAPITALISED))
        return 0 if inside else f.STOP
    if _among(before, _TITLES):
        return 0
    if mark & f.CAPITALISED or (mark & f.NUMBER and mark & (f.SPACE | f.NEW_LINE) != f.SPACE):
        return f.STOP
    return 0 if initial or _among(before, _SHORTENED) else f.STOP


@helper
def _read_lines(text: Bytes, gap: int, start: int, end: int, mark: int) -> tuple[int, int]:
    """The flags of the line breaks in `text[gap:start]`, and where the last line starts."""
    breaks = line = found = 0
    for at in range(gap, start):
        if text[at] in (_RETURN, _FEED):
            # Some exports double the return of each CRLF.
            breaks += text[at] == _FEED or text[at + 1] not in (_RETURN, _FEED)
            breaks += text[at] == _RETURN == text[at + 1] and text[at + 2] != _FEED
            line = at + 1
        elif breaks and text[at] in (_STAR, _HYPHEN) and text[at - 1] != _OPEN:
            found |= f.BULLET
    numbered = mark & f.NUMBER and end - start <= 2 and text[end] in (_DOT, _CLOSE)
    if numbered and text[end + 1] == _BLANK:
        found |= f.BULLET
    return found | (f.PARAGRAPH if breaks > 1 else 0), line


@helper
def _read_wrap(mark: int, width: int, before: int, before_mark: int, opening: int) -> int:
    """Whether a line is a hard wrap (0) or a new statement. The line before it has this width,
    and the flags of its first word are `opening`."""
    if mark & f.SENTENCE:
        return f.ITEM | f.LINE
    if mark & f.COLON:
        return f.ITEM
    answer = before_mark & (f.COLON | f.DASH | f.QUESTION) and mark & f.CAPITALISED
    joins = before == ord("n") | ord("o") << 8 or _among(before, _CONNECTIVES)
    if (
        mark & (f.COMMA | f.SLASH)
        or mark & (f.HYPHEN | f.CLOSE) == f.HYPHEN
        or (joins and not answer)
    ):
        return 0
    full = _NARROWEST <= width <= _WIDEST
    if not mark & (f.CAPITALISED | f.NUMBER):
        # Short lines that all start small are a list, though a term may still span two.
        listed = not opening & f.CAPITALISED and opening & (f.ITEM | f.STOP)
        return f.ITEM if listed and width < _LONGEST_ITEM else 0
    if full and mark & (f.CAPITALS | f.NUMBER):
        return 0
    return f.ITEM if mark & before_mark & f.CAPITALS else f.ITEM | f.LINE


@helper
def _first_of(text: Bytes, at: int, end: int, step: int) -> int:
    """The first class that is no blank, from `at` toward `end`; or that of a letter."""
    while at != end and text[at] == _BLANK:
        at += step
    return FIRST_LETTER if at == end else text[at]


@helper
def _sign_at(text: Bytes, at: int, end: int) -> tuple[int, bool]:
    """The width of the sign or check box that starts here, or 0; and whether it says no."""
    if text[at] in (_BOX, _TICK):
        return 1, text[at] == _BOX
    inside = text[at + 1]
    if text[at] == _OPEN and at + 2 < end and text[at + 2] == _CLOSE:
        return 3 * (inside in (_HYPHEN, _PLUS, _BLANK)), inside != _PLUS
    return 0, False


@helper
def _read_signs(
    text: Bytes, gap: int, start: int, mark: int, first: bool, leading: bool
) -> tuple[int, int, bool]:
    """The flags that signs and check boxes give to the words after and before them.

    In "fever (-) cough" the sign goes the way the last one did; `leading` carries that along.
    """
    after = before = 0
    if mark & f.QUESTION:
        closes = text[gap] == _QUESTION and text[start - 1] != _QUESTION
        if not first and (
            closes or text[start] < FIRST_LETTER or mark & (f.CLOSE | f.DOT) == f.CLOSE
        ):
            before, after = f.QUESTION_AFTER, f.STOP if closes else 0
        else:
            after = f.QUESTION_BEFORE
    if mark & f.HYPHEN and mark & f.SPACE and (text[gap] == _BLANK or not mark & f.NEW_LINE):
        after |= f.DASH
    if mark & f.COMMA and text[start - 1] == _HYPHEN and not mark & (f.NEW_LINE | f.NUMBER):
        after |= 0 if mark & (f.CAPITALISED | f.DOT | f.COLON) else f.MINUS_BEFORE
    for at in range(gap, start):
        width, denies = _sign_at(text, at, start)
        if not width:
            continue
        behind = _first_of(text, at - 1, gap - 1, -1)
        if _first_of(text, at + width, start, 1) != FIRST_LETTER or text[start] < FIRST_LETTER:
            leading = False
        elif first or behind not in (FIRST_LETTER, _COLON):
            leading = True
        elif behind == _COLON:
            boxed = width == 1 or text[at + 1] == _BLANK
            leading = leading or boxed or not mark & f.CAPITALISED
        if denies:
            after |= f.MINUS_BEFORE if leading else 0
            before |= 0 if leading else f.MINUS_AFTER
    return after, before, leading


@helper
def _gap_flags(text: Bytes, gap: int, start: int) -> int:
    mark = 0
    for at in range(gap, start):
        mark |= GAP_FLAGS[text[np.uint64(at)]]
    return mark


@helper
def read_gaps(
    text: Bytes, letters: Bytes, edges: Ints, marks: Ints, noted: Ints, last: int
) -> None:
    """Complete the flags of the noted words, the first word among them. The text ends at `last`."""
    line, opening, leading = MARGIN, f.STOP, False
    for at in range(len(noted)):
        word = noted[at]
        start, end = edges[2 * word], edges[2 * word + 1]
        gap, before, behind = MARGIN, 0, max(word - 1, 0)
        if word:
            gap = edges[2 * word - 1]
            before = load_word(letters, edges[2 * behind], gap)[0] & PLAIN
        mark = marks[word] | _gap_flags(text, gap, start)
        if mark & f.DOT:
            mark |= _read_dot(mark, end - start, before)
        if mark & (f.HYPHEN | f.QUESTION | f.PLUS) or (mark & f.OPEN and mark & f.CLOSE):
            own, other, leading = _read_signs(text, gap, start, mark, word == 0, leading)
            mark |= own
            marks[behind] |= other
        if text[start - 1] == _OPEN and text[start] & 0x7F == _X and text[start + 1] == _CLOSE:
            # A ticked box, which shows where this list puts its boxes.
            leading |= word == 0 or bool(mark & (f.NEW_LINE | f.COLON | f.DOT))
            mark |= f.PLUS
        if word == 0:
            mark = opening = mark | f.STOP
        if mark & f.NEW_LINE:
            width = gap - line
            mark &= -1 if mark & f.HYPHEN else ~f.DASH
            found, line = _read_lines(text, gap, start, end, mark)
            mark |= found | _read_wrap(mark | found, width, before, marks[behind], opening)
            opening = mark
        marks[word] = mark
    if len(marks):
        gap = edges[2 * len(marks) - 1]
        marks[-1] |= _read_signs(text, gap, last, _gap_flags(text, gap, last), False, leading)[1]
