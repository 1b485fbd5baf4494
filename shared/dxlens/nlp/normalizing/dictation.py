"""Punctuation that speech recognition has left as words: "assessment colon gout period"."""

from collections.abc import Iterator

import numpy as np

from dxlens.nlp.normalizing.word_sets import hashes_of, set_of
from dxlens.nlp.tokenizer import flags as f
from dxlens.nlp.tokenizer.tokenizer import Tokens

_LINE = f.NEW_LINE | f.ITEM | f.LINE
_SPOKEN = {
    "period": f.STOP | f.DOT,
    "full stop": f.STOP | f.DOT,
    "comma": f.COMMA,
    "colon": f.COLON,
    "semicolon": f.SEMICOLON,
    "semi colon": f.SEMICOLON,
    "question mark": f.STOP,
    "new line": _LINE,
    "next line": _LINE,
    "new paragraph": _LINE | f.PARAGRAPH,
    "next paragraph": _LINE | f.PARAGRAPH,
}
# The words before and after which "period" is a time, and "colon" is the bowel.
_DETERMINERS = "a the this that her his their my"
_NEIGHBOURS = {
    "period": (
        f"""{_DETERMINERS} last first next menstrual missed late heavy irregular painful hour day
        week month year time postoperative operative perioperative postpartum newborn neonatal
        perinatal recovery observation incubation brief short long prolonged""",
        "of cramps",
    ),
    "colon": (
        f"""{_DETERMINERS} of in sigmoid ascending descending transverse left right proximal distal
        entire irritable spastic colon""",
        """cancer ca carcinoma adenocarcinoma polyp mass tumor adenoma resection surgery screening
        perforation obstruction is was""",
    ),
}
_PUNCTUATION = f.COMMA | f.DOT | f.COLON
_WORDS_A_MARK = 25  # A typed note has a mark every few words.


def read_spoken_punctuation(tokens: Tokens) -> Tokens:
    """In a note with almost no punctuation and several spoken marks, turn those into flags."""
    count = len(tokens.flags)
    if np.count_nonzero(tokens.flags & _PUNCTUATION) * _WORDS_A_MARK > count:
        return tokens
    marks = list(_spoken_marks(tokens))
    if len(marks) < 2:
        return tokens
    flags, kept = np.append(tokens.flags, np.int32(0)), np.ones(count, np.bool_)
    for first, end, meaning in marks:
        kept[first:end] = False
        flags[end] |= meaning | flags[first] & (f.BREAK | _LINE | f.DOT)
    return Tokens(tokens.hashes[kept], tokens.starts[kept], tokens.ends[kept], flags[:-1][kept])


def _spoken_marks(tokens: Tokens) -> Iterator[tuple[int, int, int]]:
    """Each mark's first token, the token after its last, and the flags that it stands for."""
    hashes, end = tokens.hashes.tolist(), 0
    spellings = {hashes_of(spoken): spoken for spoken in _SPOKEN}
    openings = {spelling[0] for spelling in spellings}
    for at, word in enumerate(hashes):
        if at < end or word not in openings:
            continue
        spoken = spellings.get(tuple(hashes[at : at + 2])) or spellings.get((word,))
        if spoken is None:
            continue
        before, after = map(set_of, _NEIGHBOURS.get(spoken, ("", "")))
        if spoken in _NEIGHBOURS and (
            at == 0
            or hashes[at - 1] in before
            or after.intersection(hashes[at + 1 : at + 2])
            or tokens.ends[at] - tokens.starts[at] > len(spoken)  # "Periods" has the same hash.
        ):
            continue
        end = at + len(hashes_of(spoken))
        yield at, end, _SPOKEN[spoken]
