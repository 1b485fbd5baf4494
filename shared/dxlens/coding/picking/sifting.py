"""Sifts rows by the numbers of their words."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dxlens.kernels.compiling import Ints, brief_kernel, helper

Numbers = NDArray[np.uint16]


class WordLists:
    """lists: for each row and column, the number of a list. Rows share their lists.

    words, bounds: the lists end to end, and where each starts.
    size: the number of different words. Word 0 is no word.
    """

    def __init__(self, lists: Ints, words: Numbers, bounds: Ints, size: int) -> None:
        self._lists, self._words, self._bounds, self._size = lists, words, bounds, size

    def words_of(self, number: int) -> Numbers:
        return self._words[self._bounds.item(number) : self._bounds.item(number + 1)]

    def words_in(self, rows: Ints, columns: range) -> NDArray[np.intp]:
        """The words of these rows, each once."""
        held = np.zeros(self._size, np.bool_)
        _mark(self._lists, self._words, self._bounds, rows, columns.start, columns.stop, held)
        return held.nonzero()[0]

    def rarest(self, columns: range) -> Numbers:
        """For each row, the word that the fewest rows share."""
        lengths, lists = np.diff(self._bounds), self._lists[:, columns]
        uses = np.bincount(lists.ravel(), minlength=len(lengths))
        counts = np.bincount(self._words, np.repeat(uses, lengths), self._size).astype(np.int64)
        # A count and its word in one number, so that the least count brings its word along.
        counted: Any = counts[self._words] * self._size + self._words
        least = np.full(len(lengths), counts.sum() * self._size)
        np.minimum.at(least, np.repeat(np.arange(len(lengths)), lengths), counted)
        return (least[lists].min(axis=1) % self._size).astype(np.uint16)

    def rows_by_word(self, rows: NDArray[np.intp], column: int) -> tuple[Ints, Ints]:
        """For each word, those of these rows that have it in a column, and where they start."""
        lists = self._lists[rows, column]
        starts, lengths = self._bounds[lists], np.diff(self._bounds)[lists]
        places = np.repeat(starts + lengths - lengths.cumsum(), lengths) + np.arange(lengths.sum())
        words = self._words[places]
        bounds = np.cumsum([0, *np.bincount(words, minlength=self._size)], dtype=np.int32)
        return np.repeat(rows, lengths)[words.argsort(kind="stable")].astype(np.int32), bounds

    def with_word(self, rows: Ints, columns: range, word: int) -> Ints:
        kept, table = rows.copy(), (self._lists, self._words, self._bounds)
        return kept[: _keep_with_word(*table, kept, columns.start, columns.stop, word)].copy()

    def with_only(self, rows: Ints, columns: range, words: Iterable[int], rarest: Numbers) -> Ints:
        """The rows that hold no word but these. Its `rarest` word sets most rows aside at once."""
        kept, listed = rows.copy(), np.array([0, *words], np.uint16)
        table = self._lists, self._words, self._bounds
        return kept[: _keep_with_only(*table, kept, columns.start, columns.stop, listed, rarest)]


@brief_kernel
def _mark(
    lists: Ints, words: Numbers, bounds: Ints, rows: Ints, first: int, after: int, held: Any
) -> None:
    for place in range(len(rows)):
        for column in range(first, after):
            number = lists[rows[place], column]
            for at in range(bounds[number], bounds[number + 1]):
                held[words[at]] = True


@brief_kernel
def _keep_with_word(
    lists: Ints, words: Numbers, bounds: Ints, rows: Ints, first: int, after: int, word: int
) -> int:
    """Moves those rows to the front, and returns their count."""
    count = 0
    for place in range(len(rows)):
        row, holds = rows[place], False
        for column in range(first, after):
            for at in range(bounds[lists[row, column]], bounds[lists[row, column] + 1]):
                holds |= words[at] == word
        rows[count] = row
        count += holds
    return count


@brief_kernel
def _keep_with_only(
    lists: Ints,
    words: Numbers,
    bounds: Ints,
    rows: Ints,
    first: int,
    after: int,
    listed: Numbers,
    rarest: Numbers,
) -> int:
    """Moves those rows to the front, and returns their count."""
    count = sieve = 0
    for at in range(len(listed)):
        sieve |= 1 << (listed[at] & 63)
    for place in range(len(rows)):
        row, fits = rows[place], True
        if sieve >> (rarest[row] & 63) & 1 and _is_among(rarest[row], listed):
            for column in range(first, after):
                for at in range(bounds[lists[row, column]], bounds[lists[row, column] + 1]):
                    fits &= _is_among(words[at], listed)
            rows[count] = row
            count += fits
    return count


@helper
def _is_among(word: int, listed: Numbers) -> bool:
    found = False
    for at in range(len(listed)):
        found |= listed[at] == word
    return found
