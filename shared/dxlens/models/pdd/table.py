"""What PDD learned, as arrays: conditions, patterns, their units and their weights."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dxlens.io.bundle import Bundle, BundleWriter

ARRAYS = "pdd.npz"
NAMES = "pdd_conditions.json"


@dataclass(frozen=True)
class PatternTable:
    """A pattern is a set of conditions, and a condition is `low < value of a feature <= high`.

    names, feature, low, high: by condition.
    conditions: shape (patterns, highest order), padded with -1.
    unit, support, residual, seeded: by pattern. `unit` is a row of `units`.
    units: shape (units, 3), each `[space, group, subgroup]`, ascending.
    unit_labels: shape (n, 2), each a row of `units` and a label that belongs to that unit.
    link_pattern, link_label, weight: by link, ascending by pattern. A record's logit for a label
        is `bias` plus the weights that link its patterns to that label.
    """

    names: list[str]
    feature: NDArray[np.int32]
    low: NDArray[np.float32]
    high: NDArray[np.float32]
    conditions: NDArray[np.int32]
    unit: NDArray[np.int32]
    support: NDArray[np.int32]
    residual: NDArray[np.float32]
    seeded: NDArray[np.bool_]
    units: NDArray[np.int32]
    unit_labels: NDArray[np.int32]
    link_pattern: NDArray[np.int32]
    link_label: NDArray[np.int32]
    weight: NDArray[np.float64]
    bias: NDArray[np.float64]

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        return cls(bundle.json(NAMES, list[str]), **bundle.arrays(ARRAYS))

    def save(self, writer: BundleWriter) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        writer.add_json(NAMES, arrays.pop("names"))
        writer.add_arrays(ARRAYS, arrays)

    def __len__(self) -> int:
        return len(self.conditions)

    @property
    def order(self) -> NDArray[np.int64]:
        return (self.conditions >= 0).sum(axis=1)

    def conditions_of(self, pattern: int) -> list[int]:
        return [condition for condition in self.conditions[pattern].tolist() if condition >= 0]

    def describe(self, pattern: int) -> tuple[str, ...]:
        return tuple(self.names[condition] for condition in self.conditions_of(pattern))

    def parts(self, condition: int) -> tuple[str, str]:
        """A condition's feature and its value, in words."""
        feature, _, value = self.names[condition].rpartition(": ")
        return feature, value

    def unit_of(self, pattern: int) -> tuple[int, ...]:
        return tuple(self.units[self.unit[pattern]].tolist())

    def link_starts(self) -> NDArray[np.intp]:
        """Pattern p's links are those from `starts[p]` up to `starts[p + 1]`."""
        return np.searchsorted(self.link_pattern, np.arange(len(self) + 1))
