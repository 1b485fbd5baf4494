"""A bounded memo for the hottest lookups. `lru_cache` reorders a list on each, which costs more."""

from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Memo(dict[K, V]):
    """When it is full it keeps its older half, as the commonest keys come early."""

    __slots__ = ("_compute", "_most")

    def __init__(self, compute: Callable[[K], V], most: int) -> None:
        self._compute, self._most = compute, most

    def __missing__(self, key: K) -> V:
        value = self._compute(key)
        if len(self) >= self._most:
            while len(self) > self._most // 2:
                self.popitem()
        self[key] = value
        return value
