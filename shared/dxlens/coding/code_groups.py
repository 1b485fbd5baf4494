"""Groups of codes, as rules and tables name them: `I10 J12-J18 M25.5`."""

from collections.abc import Iterable
from functools import cache

CATEGORY_LENGTH = 3


class CodeGroup:
    """The codes that start with any of these prefixes.

    starts: the prefixes, cut to a category's length. None of them begins with another.
    """

    __slots__ = ("prefixes", "starts")

    def __init__(self, prefixes: Iterable[str]) -> None:
        self.prefixes = tuple(prefixes)
        starts = {prefix[:CATEGORY_LENGTH] for prefix in self.prefixes}
        self.starts = frozenset(each for each in starts if starts.isdisjoint(starts_of(each)[:-1]))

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
def starts_of(category: str) -> tuple[str, ...]:
    """Each way in which a group can take in a category: `J`, `J1` and `J18`."""
    return tuple(category[:length] for length in range(1, len(category) + 1))
