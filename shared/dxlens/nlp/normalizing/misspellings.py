"""Corrects a long word that is no word, where exactly one clinical word is near it.

Words are compared by how they sound, and may then differ by one slip.
"""

import re
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from dxlens.kernels.compiling import Ints, Longs, kernel
from dxlens.kernels.lookup import Table, row_of
from dxlens.nlp.normalizing.word_sets import set_of
from dxlens.nlp.tokenizer import flags as f
from dxlens.nlp.tokenizer.tokenizer import Tokens, tokenize

CLINICAL_WORDS = Path(__file__).with_name("clinical_words.txt")
# Real words that are near a clinical one, and must stay as they are.
REAL_WORDS = Path(__file__).with_name("real_words.txt")
SHORTEST, LONGEST = 7, 30

_SOUNDS = {"tion": "sion", "ph": "f", "pn": "n", "h": "", "y": "i", "k": "c", "z": "s"}
_SPELLED = re.compile(r"tion$|ph|^pn|(?<=.)h|[ykz]", re.MULTILINE)
_DOUBLED = re.compile(r"(.)(?=\1)")
_SWAPPED = ("aeiou", "cs", "gj", "mn")  # Letters that are written for each other.
_MOST_WORDS = 10_000  # Different unknown words in a note. Only gibberish has more.
_TITLES = "dr doctor mr mrs ms miss"


def correct_misspellings(text: str, tokens: Tokens, glossary: Table) -> Longs:
    """The tokens' hashes, with those of the intended words. A word of the glossary stays."""
    hashes, found = tokens.hashes, np.empty(len(tokens.hashes), np.int32)
    unknown = found[: _find_unknown(hashes, tokens.starts, tokens.ends, glossary, found)]
    spans = zip(
        tokens.starts.take(unknown).tolist(), tokens.ends.take(unknown).tolist(), strict=True
    )
    seen: set[str] = set()
    for row, (start, end) in enumerate(spans):
        written = text[start:end]
        if len(seen) < _MOST_WORDS:
            seen.add(written)
        intended = written in seen and _intended_hash(written)
        if intended and not _is_name(tokens, unknown[row], glossary):
            hashes = hashes.copy() if hashes is tokens.hashes else hashes
            hashes[unknown[row]] = intended
    return hashes


@kernel
def _find_unknown(hashes: Longs, starts: Ints, ends: Ints, glossary: Table, found: Ints) -> int:
    count = 0
    for at in range(len(hashes)):
        if SHORTEST <= ends[at] - starts[at] <= LONGEST and not row_of(glossary, hashes[at]):
            found[count] = at
            count += 1
    return count


def _is_name(tokens: Tokens, at: int, glossary: Table) -> bool:
    """Whether it follows a title, or has a capital inside a sentence, as people and brands do."""
    flags = tokens.flags[at]
    if not flags & f.CAPITALISED or flags & (f.STATEMENT | f.COLON | f.NEW_LINE):
        return False
    previous, written = tokens.hashes.item(at - 1), tokens.flags[at - 1]
    if previous in set_of(_TITLES):
        return True
    # Capitals say nothing in "Type 2 Diabetis", or in a list whose other terms have them.
    titled = written & (f.CAPITALISED | f.NUMBER) and row_of(glossary.view(np.recarray), previous)
    return not (flags & f.CAPITALS or titled)


@lru_cache(maxsize=1 << 15)
def _intended_hash(written: str) -> int:
    """Or 0, if the word stays."""
    word = written.lower()
    plain = word.isascii() and word.isalpha() and written in (word, word.title(), word.upper())
    if not plain or word in _real_words():
        return 0
    near = _speller().nearest(word)
    # A word and its plural are one choice.
    hashes = set(tokenize(" ".join(near)).hashes.tolist()) if near else set()
    return hashes.pop() if len(hashes) == 1 else 0


@cache
def _real_words() -> frozenset[str]:
    return frozenset(REAL_WORDS.read_text("ascii").split())


@cache
def _speller() -> "Speller":
    return Speller(CLINICAL_WORDS.read_text("ascii").split())


class Speller:
    def __init__(self, words: list[str]) -> None:
        self._words: dict[str, list[str]] = defaultdict(list)
        for word, sound in zip(words, sound_of("\n".join(words)).split("\n"), strict=True):
            self._words[sound].append(word)
        # One slip leaves either the first three letters or the last three as they were.
        self._by_end: dict[tuple[str, int], list[str]] = defaultdict(list)
        for sound in self._words:
            for end in _ends(sound) if len(sound) >= SHORTEST else ():
                self._by_end[end, len(sound)].append(sound)

    def nearest(self, word: str) -> list[str]:
        """The words that sound the same, or else those that are one slip away."""
        sound = sound_of(word)
        if sound in self._words:
            return [] if word in self._words[sound] else self._words[sound]
        if len(sound) < SHORTEST:
            return []
        sizes = range(len(sound) - 1, len(sound) + 2)
        # It also leaves one half of the word.
        opening, ending = sound[: len(sound) // 2], sound[len(sound) // 2 + 1 :]
        near = {
            other
            for end in _ends(sound)
            for size in sizes
            for other in self._by_end.get((end, size), ())
            if (other.startswith(opening) or other.endswith(ending)) and _is_one_slip(sound, other)
        }
        return [word for other in near for word in self._words[other]]


def sound_of(word: str) -> str:
    return _DOUBLED.sub("", _SPELLED.sub(lambda found: _SOUNDS[found[0]], word))


def _ends(sound: str) -> tuple[str, str]:
    # The first letter is never a slip: "afebrile" is not "febrile".
    return sound[:3], f"{sound[0]}-{sound[-3:]}"


def _is_one_slip(written: str, meant: str) -> bool:
    """A letter left out or put in, two that changed places, or one written for a like one."""
    at, size = 0, len(written)
    while at < min(len(written), len(meant)) and written[at] == meant[at]:
        at += 1
    written, meant = written[at:], meant[at:]
    if max(len(written), len(meant)) < 2:
        return False  # Another ending makes another word: "Angiomax" is no angioma.
    if len(written) != len(meant):
        return written[1:] == meant or written == meant[1:]
    if written[1:] == meant[1:]:
        alike = any(written[0] in letters and meant[0] in letters for letters in _SWAPPED)
        return alike and size > SHORTEST
    return written[2:] == meant[2:] and written[:2] == meant[1::-1]
