"""The labels that a bundle's two models score, in the order of their outputs."""

from typing import Self

import msgspec

from dxlens.io.bundle import Bundle, BundleWriter

FILE = "labels.json"


class Label(msgspec.Struct):
    """A code, or any other class.

    support: the training notes that carry it.
    anchors: the features that were precise for it across many patients.
    precision, recall, f1: on held-out notes, where there were any.
    held_out: the held-out notes that carry it, where the bundle records that.
    """

    code: str
    support: int
    anchors: list[int]
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    held_out: int | None = None


class Labels(msgspec.Struct):
    """The labels, and what they mean.

    exclusive: each note has exactly one label.
    billed: the labels are diagnoses as billed, and not every mention.
    """

    labels: list[Label]
    exclusive: bool
    billed: bool

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        return bundle.json(FILE, cls)

    def save(self, writer: BundleWriter) -> None:
        writer.add_json(FILE, self)
