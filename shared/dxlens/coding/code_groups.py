"""Groups of codes, as rules and tables name them: `I10 J12-J18 M25.5`."""

from collections.abc import Iterable
from functools import cache
from itertools import product
from string import ascii_uppercase, digits

CATEGORY_LENGTH = 3


class CodeGroup:
    """The codes that start with any of these prefixes."""

    __slots__ = ("categories", "prefixes")

    def __init__(self, prefixes: Iterable[str]) -> None:
        self.prefixes = tuple(prefixes)
        self.categories = _categories_among(frozenset(p[:CATEGORY_LENGTH] for p in self.prefixes))

    def __contains__(self, code: str) -> bool:
        return code.startswith(self.prefixes)

    def __bool__(self) -> bool:
        return bool(self.prefixes)


@cache
def group(written: str) -> CodeGroup:
    """A range runs over the digits that its two ends differ in: `J12-J18`, `I50.2-I50.4`."""
    return CodeGroup(prefix for item in written.split() for prefix in _expand(item))


def _expand(item: str) -> list[str]:
    first, dash, last = item.partition("-")
    if not dash:
        return [item]
    stem = first[: first.index(".") + 1] if "." in first else first[0]
    low, high = first.removeprefix(stem), last.removeprefix(stem)
    return [f"{stem}{number:0{len(low)}}" for number in range(int(low), int(high) + 1)]


@cache
def _categories_among(starts: frozenset[str]) -> frozenset[str]:
    return frozenset().union(*map(_categories_of, starts))


@cache
def _categories_of(start: str) -> frozenset[str]:
    characters = [*start, *[digits + ascii_uppercase] * (CATEGORY_LENGTH - len(start))]
    return frozenset(map("".join, product(*characters)))
