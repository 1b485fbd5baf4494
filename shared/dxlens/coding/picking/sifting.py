"""Sifts rows by the numbers of their words."""

import numpy as np
from numpy.typing import NDArray

from dxlens.kernels.compiling import Ints, brief_kernel

_MOST_WORDS = 1 << 16


class WordLists:
    """lists: for each row and column, the number of a list. Rows share their lists.

    words, bounds: the lists end to end, and where each starts.
    """

    def __init__(self, lists: Ints, words: NDArray[np.uint16], bounds: Ints) -> None:
        self._lists, self._words, self._bounds = lists, words, bounds

    def words_of(self, number: int) -> NDArray[np.uint16]:
        return self._words[self._bounds.item(number) : self._bounds.item(number + 1)]

    def words_in(self, rows: Ints, columns: range) -> Ints:
        """The words of these rows, each once."""
        held = np.zeros(_MOST_WORDS, np.bool_)
        _mark(self._lists, self._words, self._bounds, rows, columns.start, columns.stop, held)
        return held.nonzero()[0]

    def with_any(self, rows: Ints, columns: range, words: Ints) -> Ints:
        """The rows that hold one of these words."""
        return self._sifted(rows, columns, words, True)

    def with_only(self, rows: Ints, columns: range, words: Ints) -> Ints:
        """The rows that hold no other word."""
        return self._sifted(rows, columns, words, False)

    def _sifted(self, rows: Ints, columns: range, words: Ints, one_is_enough: bool) -> Ints:
        kept, listed = np.empty_like(rows), np.zeros(_MOST_WORDS // 8, np.uint8)
        table = self._lists, self._words, self._bounds
        count = _sift(*table, rows, columns.start, columns.stop, words, one_is_enough, listed, kept)
        return kept[:count]


@brief_kernel
def _sift(
    lists: Ints,
    words: NDArray[np.uint16],
    bounds: Ints,
    rows: Ints,
    first_column: int,
    after_column: int,
    wanted: Ints,
    one_is_enough: bool,
    listed: NDArray[np.uint8],
    kept: Ints,
) -> int:
    """Fills `kept`, and returns its count. `listed` is room for a bit a word."""
    for at in range(len(wanted)):
        listed[wanted[at] >> 3] |= 1 << (wanted[at] & 7)
    count = 0
    for place in range(len(rows)):
        # A wanted word settles it if one is enough, and otherwise any other word does.
        settled, column = False, first_column
        while column < after_column and not settled:
            number = lists[rows[place], column]
            for at in range(bounds[number], bounds[number + 1]):
                settled |= (listed[words[at] >> 3] >> (words[at] & 7) & 1) == one_is_enough
            column += 1
        kept[count] = rows[place]
        count += settled == one_is_enough
    return count


@brief_kernel
def _mark(
    lists: Ints,
    words: NDArray[np.uint16],
    bounds: Ints,
    rows: Ints,
    first_column: int,
    after_column: int,
    held: NDArray[np.bool_],
) -> None:
    for place in range(len(rows)):
        for column in range(first_column, after_column):
            number = lists[rows[place], column]
            for at in range(bounds[number], bounds[number + 1]):
                held[words[at]] = True
