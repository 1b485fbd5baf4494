"""What the punctuation between two words means: a sentence's end, a hard wrap, a sign.

`text` holds each character's class. A word runs from `start` to `end`, and the gap before it from
`gap` to `start`. `flags` are that word's, and `previous` is the word before it, packed as a number.
"""

import numpy as np

from dxlens.kernels.compiling import Bytes, Ints, Longs, helper, kernel
from dxlens.nlp.tokenizer import flags as f
from dxlens.nlp.tokenizer.characters import FIRST_LETTER, GAP_FLAGS, class_of
from dxlens.nlp.tokenizer.scanning import MARGIN, PLAIN, PLAIN_FLAGS, PUNCTUATED, load_word
from dxlens.nlp.tokenizer.spelling import pack


def _packed(words: str) -> Longs:
    return np.array([pack(word) for word in words.split()])


# A full stop after one of these ends no sentence.
_TITLES = _packed("dr mr mrs vs dra sr sra")
# Nor does one after these, or after a single letter, unless a capital follows.
_SHORTENED = _packed(
    "prn po bid tid qid approx incl etc hx pt st neg poss prob susp mg sp spp staph"
)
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
def _read_dot(flags: int, size: int, previous: int) -> int:
    """STOP if the full stop before a word of this size ends a sentence."""
    initial = ord("a") <= previous <= ord("z")
    if not flags & (f.SPACE | f.COMMA):
        inside = flags & f.NUMBER or (initial and (size <= 2 or not flags & f.CAPITALISED))
        return 0 if inside else f.STOP
    if _among(previous, _TITLES):
        return 0
    if flags & f.CAPITALISED or (flags & f.NUMBER and flags & (f.SPACE | f.NEW_LINE) != f.SPACE):
        return f.STOP
    return 0 if initial or _among(previous, _SHORTENED) else f.STOP


@helper
def _read_lines(text: Bytes, gap: int, start: int, end: int, flags: int) -> tuple[int, int]:
    """The flags of the line breaks in `text[gap:start]`, and where the last line starts."""
    breaks = line = found = 0
    for at in range(gap, start):
        if text[at] == _RETURN or text[at] == _FEED:
            # Some exports double the return of each CRLF.
            breaks += text[at] == _FEED or text[at + 1] not in (_RETURN, _FEED)
            breaks += text[at] == _RETURN == text[at + 1] and text[at + 2] != _FEED
            line = at + 1
        elif breaks and text[at] in (_STAR, _HYPHEN) and text[at - 1] != _OPEN:
            found |= f.BULLET
    numbered = flags & f.NUMBER and end - start <= 2 and text[end] in (_DOT, _CLOSE)
    if numbered and text[end + 1] == _BLANK:
        found |= f.BULLET
    return found | (f.PARAGRAPH if breaks > 1 else 0), line


@helper
def _read_wrap(flags: int, width: int, previous: int, previous_flags: int, opening: int) -> int:
    """Whether a line is a hard wrap (0) or a new statement. The line before it has this width,
    and the flags of its first word are `opening`."""
    if flags & f.SENTENCE:
        return f.ITEM | f.LINE
    if flags & f.COLON:
        return f.ITEM
    answer = previous_flags & (f.COLON | f.DASH | f.QUESTION) and flags & f.CAPITALISED
    joins = previous == ord("n") | ord("o") << 8 or _among(previous, _CONNECTIVES)
    if (
        flags & (f.COMMA | f.SLASH)
        or flags & (f.HYPHEN | f.CLOSE) == f.HYPHEN
        or (joins and not answer)
    ):
        return 0
    full = _NARROWEST <= width <= _WIDEST
    if not flags & (f.CAPITALISED | f.NUMBER):
        # Short lines that all start small are a list, though a term may still span two.
        listed = not opening & f.CAPITALISED and opening & (f.ITEM | f.STOP)
        return f.ITEM if listed and width < _LONGEST_ITEM else 0
    if full and flags & (f.CAPITALS | f.NUMBER):
        return 0
    return f.ITEM if flags & previous_flags & f.CAPITALS else f.ITEM | f.LINE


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
    text: Bytes, gap: int, start: int, flags: int, first: bool, leading: bool
) -> tuple[int, int, bool]:
    """The flags that signs and check boxes give to the words after and before them.

    In "fever (-) cough" the sign goes the way the last one did; `leading` carries that along.
    """
    after = before = 0
    if flags & f.QUESTION:
        closes = text[gap] == _QUESTION and text[start - 1] != _QUESTION
        if not first and (
            closes or text[start] < FIRST_LETTER or flags & (f.CLOSE | f.DOT) == f.CLOSE
        ):
            before, after = f.QUESTION_AFTER, f.STOP if closes else 0
        else:
            after = f.QUESTION_BEFORE
    if flags & f.HYPHEN and flags & f.SPACE and (text[gap] == _BLANK or not flags & f.NEW_LINE):
        after |= f.DASH
    if flags & f.COMMA and text[start - 1] == _HYPHEN and not flags & (f.NEW_LINE | f.NUMBER):
        after |= 0 if flags & (f.CAPITALISED | f.DOT | f.COLON) else f.MINUS_BEFORE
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
            leading = leading or boxed or not flags & f.CAPITALISED
        if denies:
            after |= f.MINUS_BEFORE if leading else 0
            before |= 0 if leading else f.MINUS_AFTER
    return after, before, leading


@kernel
def read_gaps(
    text: Bytes, letters: Bytes, traits: Bytes, edges: Longs, all_flags: Ints, last: int
) -> None:
    """Fill in each word's flags. The text ends at `last`."""
    line, opening, leading = MARGIN, f.STOP, False
    count = len(all_flags)
    # The gap after the last word is read too, for its signs: "fever (-)".
    for word in range(count + 1):
        start, end, flags = last, last, 0
        if word < count:
            start, end = edges[2 * word], edges[2 * word + 1]
            flags = all_flags[word] = traits[start] & PLAIN_FLAGS
            if not traits[start] & PUNCTUATED:
                continue
        gap, previous, behind = MARGIN, 0, max(word - 1, 0)
        if word:
            gap = edges[2 * word - 1]
            previous = load_word(letters, edges[2 * behind], gap)[0] & PLAIN
        for at in range(gap, start):
            flags |= GAP_FLAGS[text[at]]
        if flags & f.DOT and word < count:
            flags |= _read_dot(flags, end - start, previous)
        if flags & (f.HYPHEN | f.QUESTION | f.PLUS) or (flags & f.OPEN and flags & f.CLOSE):
            own, other, leading = _read_signs(text, gap, start, flags, word == 0, leading)
            flags |= own
            all_flags[behind] |= other
        if word == count:
            return
        if text[start - 1] == _OPEN and text[start] & 0x7F == _X and text[start + 1] == _CLOSE:
            # A ticked box, which shows where this list puts its boxes.
            leading |= word == 0 or bool(flags & (f.NEW_LINE | f.COLON | f.DOT))
            flags |= f.PLUS
        if word == 0:
            flags = opening = flags | f.STOP
        if flags & f.NEW_LINE:
            width = gap - line
            flags &= -1 if flags & f.HYPHEN else ~f.DASH
            found, line = _read_lines(text, gap, start, end, flags)
            flags |= found | _read_wrap(flags | found, width, previous, all_flags[behind], opening)
            opening = flags
        all_flags[word] = flags
