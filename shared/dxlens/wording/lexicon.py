"""The lexicon: every phrase that names a code, and those that only hide a shorter one."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from dxlens.bundle import Bundle, BundleWriter
from dxlens.text.hashing import build_table
from dxlens.text.tokenizer import Tokens
from dxlens.wording.matcher import Phrases, find_phrases
from dxlens.wording.terms import Glossary

FILE = "lexicon.npz"
HIDES = -1


class Lexicon:
    """Holds hashes only. `dxlens_training.icd.build_lexicon` makes one from text."""

    def __init__(self, arrays: dict[str, NDArray[Any]]) -> None:
        self._arrays = arrays
        self._glossary = glossary_of(arrays)
        keys, rows = build_table(arrays["phrase_keys"], 2)
        self._phrases = Phrases(keys, rows, arrays["targets"], arrays["traits"], arrays["sieve"])

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        return cls(bundle.arrays(FILE))

    def save(self, writer: BundleWriter) -> None:
        writer.add_arrays(FILE, self._arrays)

    def __len__(self) -> int:
        return len(self._phrases.targets)

    def find(self, tokens: Tokens) -> NDArray[np.int32]:
        """Shape (w, 3), in order: code-set position or HIDES, first token, token after the last."""
        return find_phrases(tokens.hashes, tokens.flags, self._glossary, self._phrases)


def glossary_of(arrays: dict[str, NDArray[Any]]) -> Glossary:
    keys, rows = build_table(arrays["term_keys"], 8)
    # An empty slot has row -1, and so takes the zero at the end.
    meanings = np.append(arrays["meanings"], 0)[rows]
    return Glossary(keys, meanings, np.append(arrays["roles"], np.uint8(0))[rows])
