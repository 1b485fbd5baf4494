"""The words of ICD's titles and of the Index's entries, as numbers.

They are compiled from the terminology and the thesaurus once, and then cached.
"""

import sys
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from dxlens.coding.details import thesaurus as thesaurus_module
from dxlens.coding.details.thesaurus import NO_WORDS, Words, thesaurus, trimmed
from dxlens.coding.picking import descriptions, episodes, sifting
from dxlens.coding.picking.descriptions import read_title
from dxlens.coding.picking.episodes import episode_of
from dxlens.coding.picking.sifting import WordLists
from dxlens.io.cache import Arrays, cached_arrays
from dxlens.kernels.compiling import Ints
from dxlens.terminology import official
from dxlens.terminology.code_set import all_titles
from dxlens.terminology.wordings import Source, all_wordings

# An entry's row names a list of words for each of these parts of its wording.
HEAD, SUBTERMS, ACCOMPANIED_BY, CAUSE, OPTIONAL, ABSENT = range(6)
REQUIRED = range(HEAD, CAUSE + 1)
# A title's row does so for what it claims outright, all that it accounts for, and what it lacks.
OUTRIGHT, ACCOUNTED_FOR, LACKING = range(3)

T = TypeVar("T")


class Compiled:
    """said: the entries' lists. implied: the same, with the words that they imply."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self._words = list(map(sys.intern, arrays["words"].tobytes().decode().split("\n")))
        self.numbers = {word: number for number, word in enumerate(self._words)}
        self.said = self.lists("said", arrays["parts"])
        self.implied = self.lists("implied", arrays["parts"])

    def lists(self, kind: str, rows: Ints) -> WordLists:
        return _lists(self.arrays, kind, rows, len(self._words))

    def numbers_of(self, words: Words) -> Iterable[int]:
        return filter(None, map(self.numbers.get, words))

    def words_of(self, numbers: np.ndarray) -> Words:
        return trimmed(map(self._words.__getitem__, numbers.tolist()))


@cache
def compiled() -> Compiled:
    modules = sys.modules[__name__], descriptions, episodes, sifting, thesaurus_module
    sources = [Path(str(module.__file__)).read_bytes() for module in modules]
    inputs = [repr(official.manifest()).encode(), thesaurus().fingerprint, *sources]
    return Compiled(cached_arrays("word-lists", inputs, _compile))


class _Numbering(dict[T, int], Generic[T]):
    """Gives each new key the next number."""

    def __missing__(self, key: T) -> int:
        self[key] = len(self)
        return self[key]


def _compile() -> Arrays:
    numbers = _Numbering({"": 0})
    # The entries come last, as they are looked up by every word.
    arrays = _titles(numbers) | _entries(numbers)
    return arrays | {"words": np.frombuffer("\n".join(numbers).encode(), np.uint8)}


def _entries(numbers: _Numbering[str]) -> Arrays:
    known, wordings, written = thesaurus(), all_wordings(), _Numbering[tuple[str, ...]]()
    listed = [
        written[part]
        for w in wordings
        for part in (w.head, w.words, w.accompanied_by, w.cause, w.optional, w.absent)
    ]
    parts = np.array(listed, np.int32).reshape(len(wordings), -1)
    said = list(map(_needed, written))
    arrays = _pack("said", said, numbers)
    arrays |= _pack("implied", list(map(known.with_implied, said)), numbers)
    lists = _lists(arrays, "said", parts, len(numbers))
    indexed = np.flatnonzero([each.source is Source.INDEX for each in wordings])
    arrays["headed"], arrays["headed_bounds"] = lists.rows_by_word(indexed, HEAD)
    return arrays | {
        "parts": parts,
        "rarest": lists.rarest(REQUIRED),
        "codes": np.array([each.code for each in wordings], np.bytes_),
        "manifestations": np.array([each.manifestation for each in wordings], np.bytes_),
        "residual": np.array([each.residual for each in wordings]),
    }


def _needed(part: tuple[str, ...]) -> Words:
    known = thesaurus()
    needed = known.words_in(part) - known.empty
    # In a note "after" is only a link, and without it "after-cataract" would be any cataract.
    return needed | {"after"} if part[:1] == ("after",) else needed


def _titles(numbers: _Numbering[str]) -> Arrays:
    """A row for each title. That of a code with an episode of care is left empty."""
    titles, distinct = all_titles(10), _Numbering({NO_WORDS: 0})
    rows = np.zeros((len(titles), LACKING + 1), np.int32)
    for number, (code, title) in enumerate(titles):
        if not episode_of(code):
            said = read_title(title)
            lists = said.claims.outright, said.words, NO_WORDS.union(*said.absent)
            rows[number] = [distinct[words] for words in lists]
    arrays = _pack("title", list(distinct), numbers)
    rarest = _lists(arrays, "title", rows, len(numbers)).rarest(range(OUTRIGHT, OUTRIGHT + 1))
    return arrays | {"title_rows": rows, "title_rarest": rarest}


def _pack(kind: str, lists: Sequence[Words], numbers: _Numbering[str]) -> Arrays:
    in_a_row = [numbers[word] for each in lists for word in sorted(each)]
    return {
        f"{kind}_words": np.array(in_a_row, np.uint16),
        f"{kind}_bounds": np.cumsum([0, *map(len, lists)], dtype=np.int32),
    }


def _lists(arrays: Arrays, kind: str, rows: Ints, size: int) -> WordLists:
    return WordLists(rows, arrays[f"{kind}_words"], arrays[f"{kind}_bounds"], size)
