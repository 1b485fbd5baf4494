"""The lexicon: every phrase that names a code, and those that only hide a shorter one."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from dxlens.io.bundle import Bundle
from dxlens.io.cache import Arrays, cached_arrays
from dxlens.kernels.lookup import table_of
from dxlens.nlp.lexicon.building import compile_lexicon, compile_with_format_1
from dxlens.nlp.lexicon.keys import glossary_of
from dxlens.nlp.lexicon.matcher import Phrases, entries_of, find_phrases
from dxlens.nlp.source_code import source_of
from dxlens.nlp.tokenizer.tokenizer import Tokens
from dxlens.terminology import format_1, official
from dxlens.terminology.code_set import CodeSet
from dxlens.terminology.phrases import HIDES
from dxlens.terminology.tables import OwnTables, contents_of, tables_in
from dxlens.terminology.wording_tables import TABLES

__all__ = ["HIDES", "Lexicon"]


class Lexicon:
    """Holds hashes only. It is compiled from the terminology once, and then cached.

    A phrase of everyday words has the target `-2 - position`. The reader turns that into the
    position in a list of diagnoses, and into HIDES anywhere else.
    """

    def __init__(self, arrays: Arrays, code_set: CodeSet) -> None:
        self._size = len(arrays["targets"])
        positions = np.append(code_set.official_positions, np.int32(HIDES))
        targets = positions[arrays["targets"]]
        entries = entries_of(np.where(arrays["list_only"], -2 - targets, targets), arrays["traits"])
        phrases = Phrases(table_of(arrays["phrase_keys"], entries), arrays["sieve"])
        self.tables = glossary_of(arrays), phrases

    @classmethod
    def build(cls, code_set: CodeSet, own: OwnTables = None) -> Self:
        """From ICD's wording, the built-in tables and the user's. Plain labels have no phrases."""
        version = code_set.icd_version
        arrays = cached_arrays(
            "lexicon", _inputs(version, own), lambda: compile_lexicon(version, own)
        )
        return cls(arrays, code_set)

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        code_set = CodeSet.load(bundle)
        version = code_set.icd_version
        if version is None or not format_1.has_own_tables(bundle):
            return cls.build(code_set, tables_in(bundle))
        inputs = [*_inputs(version, None), bundle.version.encode()]
        arrays = cached_arrays("lexicon", inputs, lambda: compile_with_format_1(version, bundle))
        return cls(arrays, code_set)

    def __len__(self) -> int:
        return self._size

    def find(self, tokens: Tokens) -> NDArray[np.void]:
        """In order: `target` (a code's position or HIDES), and the tokens `first` and `after`."""
        return find_phrases(tokens.hashes, tokens.flags, *self.tables)


def _inputs(icd_version: int | None, own: OwnTables) -> list[bytes]:
    facts = f"{icd_version} {official.manifest().files}".encode()
    code = source_of("kernels", "nlp/tokenizer", "nlp/lexicon", "terminology")
    return [facts, code, *contents_of(TABLES, own)]
