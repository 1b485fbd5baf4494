"""Lists of numbers in one array, where kernels can read them.

A list is known by its offset, at which its end is kept. Offset 0 is the empty list. A set of codes
is a list of starts and stops in the code set, ascending.
"""

from collections.abc import Iterable
from functools import cache

import numpy as np

from dxlens.kernels.compiling import Ints, helper, view
from dxlens.terminology.code_set import CodeSet


class Lists:
    """Equal lists are stored once."""

    def __init__(self, code_set: CodeSet) -> None:
        self.array = np.zeros(1024, np.int32)
        self._size = 1
        self._offsets: dict[tuple[int, ...], int] = {(): 0}
        self._starting_with = cache(code_set.starting_with)
        self.add_codes = cache(self._add_codes)

    def add(self, numbers: Iterable[int]) -> int:
        items = tuple(numbers)
        if items not in self._offsets:
            offset, self._size = self._size, self._size + 1 + len(items)
            if self._size > len(self.array):
                self.array = np.pad(self.array, (0, self._size))
            self.array[offset : self._size] = self._size, *items
            self._offsets[items] = offset
        return self._offsets[items]

    def _add_codes(self, prefixes: tuple[str, ...]) -> int:
        bounds: list[int] = []
        for codes in map(self._starting_with, sorted(prefixes)):
            if bounds and codes.start <= bounds[-1]:
                bounds[-1] = max(bounds[-1], codes.stop)
            elif codes:
                bounds += codes.start, codes.stop
        return self.add(bounds)


@view
def items(lists: Ints, offset: int) -> Ints:
    return lists[offset + 1 : lists[offset]]


@helper
def holds_code(lists: Ints, codes: int, position: int) -> bool:
    held = False
    for at in range(codes + 1, lists[codes], 2):
        held |= lists[at] <= position < lists[at + 1]
    return held
