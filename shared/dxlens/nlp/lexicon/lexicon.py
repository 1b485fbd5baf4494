"""The lexicon: every phrase that names a code, and those that only hide a shorter one."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from dxlens.io.bundle import Bundle, BundleWriter
from dxlens.kernels.lookup import Table, table_of
from dxlens.nlp.lexicon.matcher import Phrases, entries_of, find_phrases
from dxlens.nlp.tokenizer.tokenizer import Tokens

FILE = "lexicon.npz"
HIDES = -1


class Lexicon:
    """Holds hashes only. `dxlens_training.icd.build_lexicon` makes one from text."""

    def __init__(self, arrays: dict[str, NDArray[Any]]) -> None:
        self._arrays = arrays
        entries = entries_of(arrays["targets"], arrays["traits"])
        phrases = Phrases(table_of(arrays["phrase_keys"], entries), arrays["sieve"])
        self.tables = glossary_of(arrays), phrases

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        return cls(bundle.arrays(FILE))

    def save(self, writer: BundleWriter) -> None:
        writer.add_arrays(FILE, self._arrays)

    def __len__(self) -> int:
        return len(self._arrays["targets"])

    def find(self, tokens: Tokens) -> NDArray[np.int32]:
        """Shape (w, 3), in order: code-set position or HIDES, first token, token after the last."""
        return find_phrases(tokens.hashes, tokens.flags, *self.tables)


def glossary_of(arrays: dict[str, NDArray[Any]]) -> Table:
    return table_of(arrays["term_keys"], arrays["roles"], arrays["meanings"])
