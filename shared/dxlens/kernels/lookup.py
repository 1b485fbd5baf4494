"""A fixed table that is searched without a branch, so that look-ups wait for memory side by side.

Keys fall into small buckets, and each bucket has a salt under which its keys meet no others.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dxlens.kernels.compiling import Ints, Longs, kernel, njit, step
from dxlens.kernels.intrinsics import prefetch

_KEYS_A_BUCKET = 3
_ROWS_A_KEY = 1.3


class Table(NamedTuple):
    """A row holds a key and then its values. Row 0 is all zeros, and stands for any other key."""

    salts: NDArray[np.uint16]
    rows: Longs


def table_of(keys: Longs, *columns: NDArray[Any]) -> Table:
    """The keys must differ from each other, but zeros are left out."""
    held = np.flatnonzero(keys)
    salts = np.zeros(1 << (len(held) // _KEYS_A_BUCKET).bit_length(), np.uint16)
    buckets = keys[held] & len(salts) - 1
    # The fullest buckets are the hardest to place, so they go first.
    held = held[np.argsort(buckets - np.bincount(buckets)[buckets] * len(salts))]
    rows = np.zeros((int(len(held) * _ROWS_A_KEY) + 64, 1 + len(columns)), np.int64)
    slots = _place(keys[held], salts, len(rows))
    for column, values in enumerate((keys, *columns)):
        rows[slots, column] = values[held]
    return Table(salts, rows)


@njit(nogil=True, forceinline=True, _nrt=False)
def _slot(key: int, salt: int, size: int) -> int:
    mixed = np.uint64(key) * (np.uint64(0x9E3779B97F4A7C15) * np.uint64(2 * salt + 1))
    return (mixed >> np.uint64(32)) * np.uint64(size) >> np.uint64(32)  # type: ignore[return-value]


@njit(nogil=True, forceinline=True, _nrt=False)
def _home(table: Table, key: int) -> int:
    return _slot(key, table.salts[np.uint64(key & len(table.salts) - 1)], len(table.rows))


@njit(nogil=True, forceinline=True, _nrt=False)
def row_of(table: Table, key: int) -> int:
    slot = _home(table, key)
    return slot * np.uint64(table.rows[slot, 0] == key)


@njit(nogil=True, forceinline=True, _nrt=False)
def look_up(table: Table, key: int) -> int:
    """The key's first value, or 0."""
    return table.rows[row_of(table, key), 1]


@step
def rows_of(table: Table, keys: Longs) -> NDArray[np.uint32]:
    """`row_of` for many keys. Every row is on its way from memory before the first is read."""
    rows = np.empty(len(keys), np.uint32)
    for at in range(len(keys)):
        rows[at] = _home(table, keys[at])
        prefetch(table.rows, rows[at] * table.rows.shape[1])
    for at in range(len(keys)):
        rows[at] *= table.rows[rows[at], 0] == keys[at]
    return rows


@step
def look_up_all(table: Table, keys: Longs) -> Longs:
    values, rows = np.empty(len(keys), np.int64), rows_of(table, keys)
    for at in range(len(keys)):
        values[at] = table.rows[rows[at], 1]
    return values


@kernel
def _place(keys: Longs, salts: NDArray[np.uint16], size: int) -> Ints:
    """Choose the salts, and return each key's row. A bucket's keys stand together."""
    slots, taken = np.empty(len(keys), np.int32), np.zeros(size, np.bool_)
    taken[0], mask = True, len(salts) - 1
    first = at = 0
    while at < len(keys):
        bucket = keys[at] & mask
        first = first if keys[first] & mask == bucket else at
        slots[at] = _slot(keys[at], salts[bucket], size)
        if not taken[slots[at]]:
            taken[slots[at]] = True
            at += 1
            continue
        for placed in range(first, at):
            taken[slots[placed]] = False
        at, salts[bucket] = first, salts[bucket] + 1
        if not salts[bucket]:
            raise ValueError("A table has the same key twice.")
    return slots
