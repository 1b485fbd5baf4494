"""The Index's entries in the thesaurus's words.

There are 200,000, and a note fits a handful. So their words are kept as numbers, where a kernel can
sift them, and only an entry that fits becomes an object.
"""

from __future__ import annotations

import sys
from functools import cache

import msgspec
import numpy as np

from dxlens.coding.details.thesaurus import Words, shared
from dxlens.coding.memo import Memo
from dxlens.coding.picking.descriptions import Claims, Description, describe
from dxlens.coding.picking.statement import Statement
from dxlens.coding.picking.word_lists import ACCOMPANIED_BY, HEAD, OPTIONAL, REQUIRED, compiled
from dxlens.kernels.compiling import Ints
from dxlens.terminology import official

_COVERED = range(HEAD, OPTIONAL + 1)
_AFTER_WITH = range(ACCOMPANIED_BY, ACCOMPANIED_BY + 1)
_NO_ROWS = np.empty(0, np.int32)


class Entry(msgspec.Struct, frozen=True, gc=False):
    """code, manifestation, residual: as in its `Wording`. words: all that it accounts for.

    is_plain: it has no "with", "without" or "due to".
    """

    code: str
    manifestation: str
    residual: bool
    is_plain: bool
    words: Words
    description: Description

    @property
    def required(self) -> Words:
        """The words that a note must say."""
        return self.description.claims.words


class EntryTable:
    """Rows are in the order of their codes."""

    def __init__(self) -> None:
        self._compiled = lists = compiled()
        self._said, self._implied, arrays = lists.said, lists.implied, lists.arrays
        self._numbers, self._words_of = lists.numbers, lists.words_of
        self._codes, self._residual = arrays["codes"], arrays["residual"]
        self._manifestations, self._parts = arrays["manifestations"], arrays["parts"]
        self._rarest = arrays["rarest"]
        self._headed, self._headed_bounds = arrays["headed"], arrays["headed_bounds"]
        self.entry = Memo(self._entry, 1 << 13).__getitem__
        self.saying = Memo(self._saying, 1 << 12).__getitem__
        self.span_of = cache(self._span_of)
        self._part = Memo(self._read_part, 1 << 12).__getitem__

    def of_category(self, category: str) -> Ints:
        found = self.span_of(category)
        return np.arange(found.start, found.stop, dtype=np.int32)

    def words_in(self, rows: Ints) -> Words:
        """All that these entries account for."""
        return self._words_of(self._implied.words_in(rows, _COVERED))

    def accompanying_in(self, rows: Ints) -> Words:
        """The words that these entries have after "with"."""
        return self._words_of(self._said.words_in(rows, _AFTER_WITH))

    def accompanied_by(self, rows: Ints, word: str) -> list[Entry]:
        found = self._said.with_word(rows, _AFTER_WITH, self._numbers[word])
        return list(map(self.entry, found.tolist()))

    def fitting(self, rows: Ints, statement: Statement, given: Words) -> list[Entry]:
        """The entries that a statement supports and does not contradict.

        given: the words that count as said. None of them may be ruled out.
        """
        if not len(rows):
            return []
        related = statement.accompanying | statement.causes
        stated = self._compiled.numbers_of(given | related)
        found = self._said.with_only(rows, REQUIRED, stated, self._rarest)
        return [
            entry
            for entry in map(self.entry, found.tolist())
            if (entry.is_plain and not related)
            or (
                statement.supports(entry.description, given)
                and not statement.contradicts(entry.description)
            )
        ]

    def _span_of(self, category: str) -> range:
        return official.starting_with(self._codes, category)

    def _saying(self, sense: Words) -> Ints:
        """The entries that account for all these words, and have one of them in their main term."""
        if not sense or not self._numbers.keys() >= sense:
            return _NO_ROWS
        numbers, bounds = [self._numbers[word] for word in sense], self._headed_bounds
        numbers.sort(key=lambda word: bounds.item(word + 1) - bounds.item(word))
        found = []
        for head in numbers:
            rows = self._headed[bounds.item(head) : bounds.item(head + 1)]
            for word in numbers:
                rows = rows if word == head else self._implied.with_word(rows, _COVERED, word)
            found.append(rows)
        return merged(found)

    def _entry(self, row: int) -> Entry:
        head, subterms, accompanied_by, cause, optional, absent = map(
            self._part, self._parts[row].tolist()
        )
        said = describe(head | subterms, accompanied_by, cause, [absent.words], optional.words)
        is_plain = said.claims is said.needs and not said.absent
        code, second = self._codes.item(row).decode(), self._manifestations.item(row).decode()
        return Entry(sys.intern(code), second, self._residual.item(row), is_plain, said.words, said)

    def _read_part(self, part: int) -> Claims:
        """An entry offers no choices: each of its words is needed."""
        return Claims.of(shared(self._words_of(self._said.words_of(part))))


def merged(selections: list[Ints]) -> Ints:
    """The rows of all these ordered selections, in order and each once."""
    selections = [rows for rows in selections if len(rows)]
    if len(selections) <= 1:
        return selections[0] if selections else _NO_ROWS
    rows = np.concatenate(selections)
    rows.sort()
    return np.concatenate([rows[:1], rows[1:][rows[1:] != rows[:-1]]])


entry_table = cache(EntryTable)
