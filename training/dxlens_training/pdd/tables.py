"""Turns a table of numbers, categories and empty cells into the matrix that PDD reads."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import check_array

from dxlens_training.pdd.binning import Column

ColumnKey = str | int


class TableEncoder:
    """A column is categorical if it holds text or is named as such. Keys are names or positions."""

    def __init__(
        self,
        cells: NDArray[Any],
        names: Sequence[str],
        categorical: Collection[ColumnKey],
        cuts: Mapping[ColumnKey, Sequence[float]],
    ) -> None:
        if unknown := {*categorical, *cuts} - {*names, *range(len(names))}:
            raise ValueError(f"The table has no column {unknown.pop()!r}.")
        self.columns: list[Column] = []
        self._levels: list[pd.Index | None] = []
        for position, (name, column) in enumerate(zip(names, cells.T, strict=True)):
            values = _with_gaps(column)
            own_cuts = cuts.get(name, cuts.get(position))
            has_text = column.dtype.kind in "OU" and any(isinstance(v, str) for v in values)
            if has_text or name in categorical or position in categorical:
                if own_cuts is not None:
                    raise ValueError(f"The column {name!r} is categorical, so it takes no cuts.")
                # A value seen once makes no pattern, and a column of ids has as many as rows.
                counts = values.value_counts()
                levels = pd.Index(sorted(counts.index[counts > 1], key=str), dtype=object)
                self.columns.append(Column(name, categories=[str(level) for level in levels]))
            else:
                levels = None
                self.columns.append(Column(name, cuts=own_cuts))
            self._levels.append(levels)

    def encode(self, cells: NDArray[Any]) -> NDArray[np.float32]:
        """Empty cells and unknown categories become NaN, which meets no condition."""
        encoded = np.empty(cells.shape)
        for position, (levels, column) in enumerate(zip(self._levels, cells.T, strict=True)):
            if levels is None:
                encoded[:, position] = _with_gaps(column).astype(float)
            else:
                found = levels.get_indexer(column)
                encoded[:, position] = np.where(found >= 0, found, np.nan)
        return check_array(encoded, dtype=np.float32, ensure_all_finite="allow-nan")


def _with_gaps(column: NDArray[Any]) -> pd.Series:
    values = pd.Series(column, dtype=object if column.dtype.kind in "OU" else None)
    return values.mask(values.isna() | values.isin([""]), np.nan)
