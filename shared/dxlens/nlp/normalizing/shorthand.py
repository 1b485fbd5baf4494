"""Letters whose meaning depends on their neighbours: "N/V/D", "Smoker: N", "Lansing, MI 48910"."""

from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from dxlens.nlp.normalizing.word_sets import hashes_of, set_of
from dxlens.nlp.tokenizer import flags as f
from dxlens.nlp.tokenizer.tokenizer import Tokens

# What each means in a run of slashes. The run must hold one of the pairs, in either order.
_SYMPTOMS = {
    "n": "nausea",
    "v": "vomiting",
    "d": "diarrhea",
    "f": "fever",
    "c": "constipation",  # Or chills, beside fever.
    "ns": "night sweats",
    "cp": "chest pain",
    "sob": "dyspnea",
    "ha": "headache",
    "palp": "palpitations",
}
_PAIRS = ("n v", "v d", "cp sob", "cp doe", "cp palp", "cp palpitations", "cp dyspnea", "ha n")
_LONGEST_RUN = 10
# "CP" is also cerebral palsy, so it is chest pain only beside one of these.
_BEFORE_CHEST_PAIN = "no denies denied substernal exertional pleuritic atypical typical sharp"
_AFTER_CHEST_PAIN = "radiating sob dyspnea x"
# The postal codes that also abbreviate a diagnosis.
_STATES = {"mi": "michigan", "ms": "mississippi", "vt": "vermont", "ca": "california"}
_STATES |= {"ar": "arkansas", "hi": "hawaii", "pr": "puerto rico", "pa": "pennsylvania"}
_BEFORE_A_PLACE = "in near outside"
_NO_TOWNS = """january february march april may june july august september october november december
mother father sister brother"""
_ANSWERS = {"n": "no", "y": "yes"}
_SIDES = {"l": "left", "r": "right"}
_ORDINALS = "1st 2nd 3rd 4th 5th"
_MASK = 0xFFFF


def expand_shorthand(tokens: Tokens) -> Tokens:
    """Where shorthand stands for several words, each of them has its span."""
    watched = _may_be_shorthand().take(tokens.hashes & _MASK).nonzero()[0].tolist()
    found = [(at, hashes_of(words)) for at in watched if (words := _meaning(tokens, at))]
    if not found:
        return tokens
    repeats = np.ones(len(tokens.hashes), np.intp)
    repeats[[at for at, _ in found]] = [len(hashes) for _, hashes in found]
    expanded = Tokens._make(column.repeat(repeats) for column in tokens)
    ends = repeats.cumsum()
    for at, hashes in found:
        first, end = ends[at] - len(hashes), ends[at]
        expanded.hashes[first:end] = hashes
        expanded.flags[first + 1 : end] = f.SPACE
    return expanded


@cache
def _spellings() -> dict[int, str]:
    return {hashes_of(word)[0]: word for word in (*_SYMPTOMS, *_STATES, *_ANSWERS, *_SIDES)}


@cache
def _may_be_shorthand() -> NDArray[np.bool_]:
    """By the low bits of a hash. It spares most tokens a closer look."""
    table = np.zeros(_MASK + 1, np.bool_)
    table[[each & _MASK for each in _spellings()]] = True
    return table


def _meaning(tokens: Tokens, at: int) -> str | None:
    word = _spellings().get(tokens.hashes.item(at))
    if word is None:
        return None
    if word in _SIDES:
        return _SIDES[word] if _is_a_side(tokens, at) else None
    if word in _STATES:
        return _STATES[word] if _is_in_address(tokens, at) else None
    if word in _SYMPTOMS and _is_symptom(tokens, at, word):
        beside_fever = hashes_of("f")[0] in tokens.hashes[max(at - 1, 0) : at + 2].tolist()
        return "chills" if word == "c" and beside_fever else _SYMPTOMS[word]
    return _ANSWERS[word] if word in _ANSWERS and _answers_label(tokens, at) else None


def _flags(tokens: Tokens, at: int) -> int:
    return tokens.flags.item(at) if 0 <= at < len(tokens.flags) else f.STOP


def _is_among(tokens: Tokens, at: int, words: str) -> bool:
    return 0 <= at < len(tokens.hashes) and tokens.hashes.item(at) in set_of(words)


def _is_a_side(tokens: Tokens, at: int) -> bool:
    """The L of "L knee" and "L 2nd toe" is. That of "2 L", "U/L", "L-4" and "L&D" is not."""
    own, following = _flags(tokens, at), _flags(tokens, at + 1)
    is_unit = own & f.SLASH or (_flags(tokens, at - 1) & f.NUMBER and not own & f.BREAK)
    if is_unit or not own & f.CAPITALS or _is_among(tokens, at + 1, "spine"):
        return False
    if following & f.STATEMENT or _is_among(tokens, at + 1, f"sided {_ORDINALS}"):
        return True
    is_hyphenated = following & (f.HYPHEN | f.SPACE) == f.HYPHEN
    is_numbered = following & f.NUMBER and not following & f.BREAK
    return not (is_hyphenated or is_numbered or following & (f.SLASH | f.AMPERSAND))


def _is_symptom(tokens: Tokens, at: int, word: str) -> bool:
    complains = tuple(tokens.hashes[max(at - 2, 0) : at].tolist()) == hashes_of("c/o")
    if word == "cp" and (
        complains
        or _is_among(tokens, at - 1, _BEFORE_CHEST_PAIN)
        or _is_among(tokens, at + 1, _AFTER_CHEST_PAIN)
    ):
        return True
    near = slice(max(at - _LONGEST_RUN, 0), at + _LONGEST_RUN)
    hashes, flags = tokens.hashes[near].tobytes(), tokens.flags[near].tobytes()
    return _is_in_symptom_run(hashes, flags, at - near.start)


@lru_cache(maxsize=256)
def _is_in_symptom_run(hashes: bytes, flags: bytes, at: int) -> bool:
    slashed = [each & f.SLASH for each in np.frombuffer(flags, np.int32).tolist()]
    first, end = at, at + 1
    while first and slashed[first]:
        first -= 1
    while end < len(slashed) and slashed[end]:
        end += 1
    run = set(np.frombuffer(hashes, np.int64)[first:end].tolist())
    return len(run) > 1 and any(set_of(pair) <= run for pair in _PAIRS)


def _answers_label(tokens: Tokens, at: int) -> bool:
    """Whether the letter is all that follows a label, as in "Smoker: N"."""
    own, following = _flags(tokens, at), _flags(tokens, at + 1)
    if not (own & (f.COLON | f.QUESTION | f.DASH) and own & f.CAPITALS):
        return False
    if following & (f.SLASH | f.COLON) or following & (f.DOT | f.STOP) == f.DOT:
        return False  # "N/A", "N: 12", "N. gonorrhoeae".
    next_label = (_flags(tokens, at + 2) | _flags(tokens, at + 3)) & f.COLON
    return bool(following & (f.BREAK | f.NEW_LINE) or (next_label and following & f.CAPITALISED))


def _is_in_address(tokens: Tokens, at: int) -> bool:
    """Whether a ZIP code follows, or a town stands before it: "lives in Grand Rapids, MI"."""
    if not _flags(tokens, at) & f.CAPITALS:
        return False
    following = _flags(tokens, at + 1)
    numbered = following & f.NUMBER and not following & f.STATEMENT
    if numbered and tokens.ends[at + 1] - tokens.starts[at + 1] == len("48910"):
        return True
    town = at
    while (
        at - town < 3 and _flags(tokens, town - 1) & (f.CAPITALISED | f.CAPITALS) == f.CAPITALISED
    ):
        town -= 1
    if town == at or not _flags(tokens, at) & f.COMMA:
        return False
    return _is_among(tokens, town - 1, _BEFORE_A_PLACE) and not _is_among(tokens, at - 1, _NO_TOWNS)
