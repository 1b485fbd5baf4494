"""A fixed hash table that kernels can search: open addressing, in one structured array."""

from typing import Any

import numpy as np

from dxlens.kernels.compiling import Longs, Rows, helper

# Each row has a `key` and a `value`. Row 0 is all zeros, and stands for any key that is not there.
# Every search starts in the first half, so none runs off the end.
Table = Rows

_ROWS_A_KEY = 1.5


def table_of(keys: Longs, values: Any = 0, **other_fields: Any) -> Table:
    """The keys must differ from each other, but zeros are left out."""
    fields = {"key": keys, "value": values} | other_fields
    held = np.flatnonzero(keys)
    if not np.diff(np.sort(keys[held])).all():
        raise ValueError("A table has the same key twice.")
    half = 1 << int(len(held) * _ROWS_A_KEY + 2).bit_length()
    homes = (keys[held] & half - 1) + 1
    order, steps = homes.argsort(), np.arange(len(held))
    # A key takes its home row, or else the row after that of the key before it.
    rows = np.maximum.accumulate(homes[order] - steps) + steps
    table = np.zeros(2 * half, [(name, np.int64) for name in fields])
    for name, column in fields.items():
        table[name][rows] = np.broadcast_to(column, keys.shape)[held[order]]
    return table


@helper
def row_of(table: Table, key: int) -> int:
    row = (key & (len(table) >> 1) - 1) + 1
    while table[row].key:
        if table[row].key == key:
            return row
        row += 1
    return 0


@helper
def look_up(table: Table, key: int) -> int:
    """The key's value, or 0."""
    return table[row_of(table, key)].value
