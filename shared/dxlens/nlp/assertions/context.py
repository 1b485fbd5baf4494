"""A bundle's cues and headings, ready to read notes with."""

from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dxlens.io.bundle import Bundle, BundleWriter
from dxlens.kernels.hashing import sieve_of
from dxlens.kernels.lookup import table_of
from dxlens.nlp.assertions.apply_cues import read_context
from dxlens.nlp.assertions.tables import build_cues, build_headings
from dxlens.nlp.tokenizer.tokenizer import Tokens

FILE = "context.npz"


class Context:
    """cues, headings: rows of a phrase's hash and its entry, as `meanings` defines the bits."""

    def __init__(self, cues: NDArray[np.int64], headings: NDArray[np.int64]) -> None:
        self._rows = {"cues": cues, "headings": headings}
        self.tables = table_of(*cues.T), sieve_of(cues[:, 0]), table_of(*headings.T)

    @classmethod
    def build(cls, tables_dir: Path | None = None) -> Self:
        return cls(build_cues(tables_dir), build_headings(tables_dir))

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        return cls(**bundle.arrays(FILE))

    def save(self, writer: BundleWriter) -> None:
        writer.add_arrays(FILE, self._rows)

    def read(self, tokens: Tokens, phrases: NDArray[np.int32]) -> NDArray[np.uint8]:
        """Each token's `Assertion` (row 0) and `Section` (row 1), given the lexicon's phrases."""
        return read_context(tokens.hashes, tokens.flags, phrases, *self.tables)
