"""Folds the spellings of one word together: plurals, and British forms.

The result is only ever hashed, so it need not be a word. What matters is which words meet.
"""

import numpy as np
from numpy.typing import NDArray

from dxlens.kernels.compiling import helper

# An ending, what replaces it (never longer), and the shortest word that the rule is for (-1: the
# ending is the whole word). The first rule that fits wins.
_WHOLE_WORDS = "aids ards sirs sids sars mers tips pcos news lens does mets caps crps"
_ENDINGS = [
    *((word, word, -1) for word in _WHOLE_WORDS.split()),
    *((ending, ending, 0) for ending in ("betes", "herpes", "ascites", "measles", "mumps")),
    *(("embolus", "emboli", 0), ("thrombus", "thrombi", 0), ("calculus", "calculi", 0)),
    *(("nevus", "nevi", 0), ("ticulum", "ticula", 0), ("varices", "varix", 0)),
    *(("feet", "foot", 0), ("teeth", "tooth", 0), ("ae", "a", 6)),
    *(("ss", "ss", 0), ("us", "us", 0), ("is", "is", 0)),
    *(("stases", "stasis", 0), ("oses", "osis", 8), ("yses", "ysis", 0), ("crises", "crisis", 0)),
    *(("ies", "y", 5), ("sses", "ss", 0), ("xes", "x", 5), ("shes", "sh", 5)),
    *(("aches", "ache", 0), ("ches", "ch", 0)),
    *(("ruses", "rus", 7), ("nuses", "nus", 0), ("tuses", "tus", 0), ("luses", "lus", 0)),
    # Spanish, after the English words that look like it.
    *(("females", "female", 0), ("sores", "sore", -1), ("bedsores", "bedsore", 0)),
    *(("iones", "ion", 7), ("ales", "al", 7), ("ores", "or", 7), ("ares", "ar", 8)),
    # British.
    *(("our", "or", 5), ("ours", "or", 6), ("oural", "oral", 0), ("oured", "ored", 7)),
    *(("tre", "ter", 5), ("tres", "ter", 6), ("ise", "ize", 6)),
    *(("ises", "ize", 7), ("ised", "ized", 7), ("ising", "izing", 8), ("isation", "ization", 0)),
    *(("ysed", "yzed", 0), ("s", "", 4)),
]

# next: the next rule that could fit the same word, or -1.
_FIELDS = ("ending", "length", "replacement", "new_length", "shortest", "longest", "next")
_RULE = np.dtype([(name, np.int64) for name in _FIELDS])


def pack(letters: str) -> int:
    """The first eight letters as one number, the way the tokenizer loads them."""
    return int.from_bytes(letters.encode()[:8], "little")


def _rules() -> NDArray[np.void]:
    rows = []
    for row, (ending, replacement, shortest) in enumerate(_ENDINGS):
        size = len(ending)
        lengths = (size, size) if shortest < 0 else (max(size, shortest), 1 << 40)
        later = range(row + 1, len(_ENDINGS))
        tail = ending[-3:]
        following = (
            at
            for at in later
            if tail.endswith(_ENDINGS[at][0][-3:]) or _ENDINGS[at][0].endswith(tail)
        )
        rewrite = pack(ending), size, pack(replacement), len(replacement)
        rows.append((*rewrite, *lengths, next(following, -1)))
    return np.array(rows, _RULE)


def _first_rules() -> NDArray[np.int8]:
    """By a word's last three letters, the first rule that could change it, or -1."""
    first = np.full((32, 32, 32), -1, dtype=np.int8)
    for row, (ending, replacement, _) in reversed(list(enumerate(_ENDINGS))):
        keeps = ending == replacement and len(ending) < 3
        first[tuple(ord(letter) & 31 for letter in ending[:-4:-1])] = -1 if keeps else row
    return first.ravel()


_RULES = _rules()
_FIRST_RULES = _first_rules()
_A, _C, _E, _K, _O, _S, _U = b"acekosu"


@helper
def first_rule(tail: int) -> int:
    """Where `fold_ending` starts, or -1, for the eight bytes that end with a word."""
    return int(_FIRST_RULES[(tail >> 46 & 0x7C00) | (tail >> 43 & 0x3E0) | (tail >> 40 & 0x1F)])


@helper
def fold_ending(letters: NDArray[np.uint8], start: int, end: int, tail: int, row: int) -> int:
    """Rewrite the ending of `letters[start:end]` in place, and return its new end."""
    while row >= 0:
        rule = _RULES[row]
        matches = tail >> (64 - 8 * rule.length) == rule.ending
        if matches and rule.shortest <= end - start <= rule.longest:
            for offset in range(rule.new_length):
                letters[end - rule.length + offset] = rule.replacement >> (8 * offset) & 0xFF
            return end - rule.length + rule.new_length
        row = rule.next
    return end


@helper
def fold_pairs(letters: NDArray[np.uint8], start: int, end: int) -> int:
    """Rewrite "haem", "oedema" and "leuco" in place, and return the word's new end."""
    if end - start < 5:
        return end
    written = start
    for at in range(start, end):
        letter = letters[at]
        # "Shoes" and "vertebrae" keep their pair.
        if letter == _E and at + 1 < end and (at + 2 < end or letters[at + 1] != _S):
            while written > start and (letters[written - 1] == _A or letters[written - 1] == _O):
                written -= 1
        elif letter == _C and written - start > 2:
            letter = _K if letters[written - 1] == _U and letters[written - 2] == _E else _C
        letters[written] = letter
        written += 1
    return written
