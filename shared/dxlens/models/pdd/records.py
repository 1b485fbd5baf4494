"""The knowledge base's data section. It names training records, so serving does without it."""

from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dxlens.io.bundle import Bundle, BundleWriter

RECORDS_FILE = "pdd_records.npz"


class Verdict(IntEnum):
    """What the audit makes of a training record's labels."""

    CORRECT = 0
    MISLABELLED = 1
    UNDECIDED = 2
    OUTLIER = 3


@dataclass(frozen=True)
class Records:
    """The training records, and what PDD found in each.

    holders: shape (patterns, words), a bitset of the records that hold each pattern.
    labels: shape (n, 2), each a record and a label that it carries, ascending.
    verdict: by record.
    backed: by record, the label that a mislabelled record's patterns back, else -1.
    cluster: by record, the row of the table's `units` that it matches best, or -1.
    """

    ids: NDArray[np.str_]
    holders: NDArray[np.uint64]
    labels: NDArray[np.int32]
    verdict: NDArray[np.int8]
    backed: NDArray[np.int32]
    cluster: NDArray[np.int32]

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        return cls(**bundle.arrays(RECORDS_FILE))

    def save(self, writer: BundleWriter) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        writer.add_arrays(RECORDS_FILE, arrays, optional=True)

    def holding(self, pattern: int) -> NDArray[np.intp]:
        return np.flatnonzero(unpack(self.holders[pattern], len(self.ids)))

    def labels_of(self, record: int) -> list[int]:
        start, end = np.searchsorted(self.labels[:, 0], [record, record + 1])
        return self.labels[start:end, 1].tolist()


def unpack(bitsets: NDArray[np.uint64], records: int) -> NDArray[np.bool_]:
    """Shape (..., words) to (..., records)."""
    bits = np.unpackbits(bitsets.view(np.uint8), axis=-1, count=records, bitorder="little")
    return bits.view(np.bool_)
