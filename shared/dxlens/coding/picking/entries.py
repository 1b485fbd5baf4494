"""The Index's entries in the thesaurus's words.

There are 200,000, and a note fits a handful. So their words are kept as numbers, where NumPy can
sift them, and only an entry that fits becomes an object.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dxlens.coding.details import thesaurus as thesaurus_module
from dxlens.coding.details.thesaurus import Words, thesaurus
from dxlens.coding.picking.descriptions import Description, describe, only
from dxlens.coding.picking.statement import Statement
from dxlens.io.cache import Arrays, cached_arrays
from dxlens.terminology import official
from dxlens.terminology.wordings import Source, Wording, all_wordings, wording_at

Rows = NDArray[np.int32]


class Entry(NamedTuple):
    """required: the words that a note must say. accompanied_by: those of them after "with"."""

    wording: Wording
    required: Words
    accompanied_by: Words
    description: Description

    @property
    def words(self) -> Words:
        return self.description.words


class Selection(NamedTuple):
    """Some entries, with the words that they need end to end, and where each one's begin."""

    rows: Rows
    required: NDArray[np.int32]
    offsets: Rows


class _Lists:
    """A list of numbers for each row. No list is empty."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        self.items, self.bounds = arrays[f"{name}_items"], arrays[f"{name}_bounds"]

    @staticmethod
    def pack(name: str, lists: list[list[int]], kind: type) -> Arrays:
        return {
            f"{name}_items": np.array([item for each in lists for item in each or [0]], kind),
            f"{name}_bounds": np.cumsum([0, *(len(each) or 1 for each in lists)], dtype=np.int32),
        }

    def of(self, row: int) -> NDArray[np.int32]:
        return self.items[self.bounds[row] : self.bounds[row + 1]]

    def gather(self, rows: Rows) -> tuple[NDArray[np.int32], Rows]:
        """The items of these rows end to end, and where each row's begin."""
        starts, lengths = self.bounds[rows], self.bounds[rows + 1] - self.bounds[rows]
        offsets = np.cumsum(lengths, dtype=np.int32) - lengths
        return self.items[np.repeat(starts - offsets, lengths) + np.arange(lengths.sum())], offsets


class EntryTable:
    """Rows are in the order of their codes. Word 0 is no word, and is always known."""

    def __init__(self, arrays: Arrays) -> None:
        self._codes = arrays["codes"]
        self._words: list[str] = arrays["words"].tolist()
        self._numbers = {word: number for number, word in enumerate(self._words)}
        self._required, self._covered, self._accompanying, self._headed = (
            _Lists(arrays, name) for name in ("required", "covered", "accompanying", "headed")
        )
        self.entry = lru_cache(maxsize=1 << 13)(_entry)
        self.saying = lru_cache(maxsize=1 << 12)(self._saying)

    def span_of(self, category: str) -> range:
        return official.starting_with(self._codes, category)

    def of_category(self, category: str) -> Rows:
        found = self.span_of(category)
        return np.arange(found.start, found.stop, dtype=np.int32)

    def _saying(self, sense: Words) -> Rows:
        """The entries that account for all these words, and have one of them in their main term."""
        numbers = [self._numbers.get(word) for word in sense]
        if not numbers or None in numbers:
            return np.empty(0, np.int32)
        rows = np.unique(np.concatenate([self._headed.of(each) for each in numbers if each]))
        # A word with no entry has a list that holds only row 0.
        for number in numbers:
            items, offsets = self._covered.gather(rows)
            rows = rows[np.logical_or.reduceat(items == number, offsets)] if len(rows) else rows
        return rows

    def words_in(self, rows: Rows) -> Words:
        return self._words_of(self._covered, rows)

    def accompanying_in(self, rows: Rows) -> Words:
        """The words that these entries have after "with"."""
        return self._words_of(self._accompanying, rows)

    def accompanied_by(self, rows: Rows, word: str) -> list[Entry]:
        items, offsets = self._accompanying.gather(rows)
        found = rows[np.logical_or.reduceat(items == self._numbers[word], offsets)]
        return list(map(self.entry, found.tolist()))

    def select(self, rows: Rows) -> Selection:
        return Selection(rows, *self._required.gather(rows))

    def fitting(self, among: Selection, statement: Statement, given: Words) -> list[Entry]:
        """The entries that a statement supports and does not contradict."""
        if not len(among.rows):
            return []
        known = np.zeros(len(self._words), np.bool_)
        stated = given | statement.accompanying | statement.causes
        known[[0, *(self._numbers.get(word, 0) for word in stated)]] = True
        said = np.logical_and.reduceat(known.take(among.required), among.offsets)
        return [
            entry
            for entry in map(self.entry, among.rows[said].tolist())
            if statement.supports(entry.description, given)
            and not statement.contradicts(entry.description)
        ]

    def _words_of(self, lists: _Lists, rows: Rows) -> Words:
        numbers = set(lists.gather(rows)[0].tolist()) - {0} if len(rows) else ()
        return frozenset(map(self._words.__getitem__, numbers))


@cache
def entry_table() -> EntryTable:
    sources = [Path(each).read_bytes() for each in (__file__, thesaurus_module.__file__)]
    inputs = [repr(official.manifest()).encode(), thesaurus().fingerprint, *sources]
    return EntryTable(cached_arrays("entries", inputs, _compile))


def _entry(row: int) -> Entry:
    wording = wording_at(row)
    needs = _read(wording.head) | _read(wording.words)
    accompanied_by, cause = _read(wording.accompanied_by), _read(wording.cause)
    absent, optional = [_read(wording.absent)], _read(wording.optional)
    description = describe(_each(needs), _each(accompanied_by), _each(cause), absent, optional)
    return Entry(wording, needs | accompanied_by | cause, accompanied_by, description)


def _each(words: Words) -> list[Words]:
    """An entry offers no choices: each of its words is needed."""
    return list(map(only, words))


@lru_cache(maxsize=1 << 13)
def _read(written: tuple[str, ...]) -> Words:
    known = thesaurus()
    return frozenset(word for term in known.terms(written) for word in term.words) - known.empty


def _compile() -> Arrays:
    known, numbers = thesaurus(), {"": 0}

    def number(words: Iterable[str]) -> list[int]:
        return [numbers.setdefault(word, len(numbers)) for word in sorted(words)]

    @cache
    def read(written: tuple[str, ...]) -> tuple[list[int], list[int]]:
        """The part's words, without and with those that they imply."""
        words = _read(written)
        return number(words), number(known.with_implied(words))

    codes, required, covered, accompanying = [], [], [], []
    headed = defaultdict(list)
    for row, wording in enumerate(all_wordings()):
        head, words, after_with, cause = map(
            read, (wording.head, wording.words, wording.accompanied_by, wording.cause)
        )
        codes.append(wording.code)
        required.append(head[0] + words[0] + after_with[0] + cause[0])
        covered.append(head[1] + words[1] + after_with[1] + cause[1] + read(wording.optional)[0])
        accompanying.append(after_with[0])
        for word in head[0] if wording.source is Source.INDEX else ():
            headed[word].append(row)
    return {
        "codes": np.array(codes, np.bytes_),
        "words": np.array(list(numbers)),
        **_Lists.pack("required", required, np.uint16),
        **_Lists.pack("covered", covered, np.uint16),
        **_Lists.pack("accompanying", accompanying, np.uint16),
        **_Lists.pack("headed", [headed[word] for word in range(len(numbers))], np.int32),
    }
