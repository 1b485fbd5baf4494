"""The titles of one release. They are sifted as numbers, and only those that may fit are read."""

import numpy as np

from dxlens.coding.details.thesaurus import Words
from dxlens.coding.picking.episodes import episode_of
from dxlens.coding.picking.word_lists import ACCOUNTED_FOR, LACKING, OUTRIGHT, compiled
from dxlens.kernels.compiling import Ints
from dxlens.terminology.code_set import CodeSet


class TitleTable:
    """Its rows are the positions of the code set."""

    def __init__(self, code_set: CodeSet) -> None:
        self.code_set, self._compiled = code_set, compiled()
        arrays, numbers = self._compiled.arrays, code_set.title_numbers
        self._lists = self._compiled.lists("title", arrays["title_rows"][numbers])
        self._rarest = arrays["title_rarest"][numbers]

    def of_category(self, category: str) -> Ints:
        """Its codes and headings, short of any seventh character for the episode of care."""
        listed = self.code_set.listed_under(category)
        return np.array([at for at, code in listed if not episode_of(code)], np.int32)

    def words_in(self, rows: Ints) -> Words:
        return self._words(rows, ACCOUNTED_FOR)

    def lacking_in(self, rows: Ints) -> Words:
        """The words that these titles have after "without"."""
        return self._words(rows, LACKING)

    def claiming_only(self, rows: Ints, stated: Words) -> list[int]:
        """The titles that claim no other word outright."""
        numbers, column = self._compiled.numbers_of(stated), range(OUTRIGHT, OUTRIGHT + 1)
        return self._lists.with_only(rows, column, numbers, self._rarest).tolist()

    def _words(self, rows: Ints, column: int) -> Words:
        return self._compiled.words_of(self._lists.words_in(rows, range(column, column + 1)))
