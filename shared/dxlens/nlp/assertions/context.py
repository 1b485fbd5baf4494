"""The cues and headings, ready to read notes with."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from dxlens.io.bundle import Bundle
from dxlens.io.cache import Arrays, cached_arrays
from dxlens.kernels.hashing import sieve_of
from dxlens.kernels.lookup import table_of
from dxlens.nlp.assertions.steps import read_context
from dxlens.nlp.assertions.tables import build_cues, build_headings
from dxlens.nlp.source_code import source_of
from dxlens.nlp.tokenizer.tokenizer import Tokens
from dxlens.terminology import format_1
from dxlens.terminology.tables import OwnTables, contents_of, tables_in

_TABLES = ("cues.tsv", "cue_words.tsv", "sections.tsv")


class Context:
    """cues, headings: rows of a phrase's hash and its entry, as `cue_flags` defines the bits."""

    def __init__(self, cues: NDArray[np.int64], headings: NDArray[np.int64]) -> None:
        self.tables = table_of(*cues.T), sieve_of(cues[:, 0]), table_of(*headings.T)

    @classmethod
    def build(cls, own: OwnTables = None) -> Self:
        """From the built-in tables and the user's."""
        return cls(**_compiled(own))

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        rows = _compiled(tables_in(bundle))
        if format_1.has_own_tables(bundle):
            rows = {name: format_1.with_own_entries(bundle, name, rows[name]) for name in rows}
        return cls(**rows)

    def read(self, tokens: Tokens, phrases: NDArray[np.void]) -> NDArray[np.void]:
        """A row for each token, with its `assertion` and `section`, given the lexicon's phrases."""
        return read_context(tokens.hashes, tokens.flags, phrases, *self.tables)


def _compiled(own: OwnTables) -> Arrays:
    code = source_of("kernels", "nlp", "nlp/tokenizer", "nlp/assertions")
    return cached_arrays(
        "cues",
        [code, *contents_of(_TABLES, own)],
        lambda: {"cues": build_cues(own), "headings": build_headings(own)},
    )
