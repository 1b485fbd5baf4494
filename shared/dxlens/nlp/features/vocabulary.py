"""The features that a bundle's models read, in the order of their inputs."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, reduce
from typing import Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from dxlens.io.bundle import Bundle, BundleWriter

FILE = "vocabulary.json"
MAX_COUNT = 255  # What a byte of the training matrix holds.
_LONGEST_ROW = 12  # A long note's prominence values shrink to this L2 norm.


class _Stored(msgspec.Struct, array_like=True):
    names: list[str]
    hashes: list[int]
    wording_codes: dict[int, str]
    idf: list[float] | None
    prominence: bool = False


def term_hash(term: str) -> int:
    """The hash of a word or a bigram, or 0 if the text holds no word."""
    # Here, so that what only lists the names (`dxlens patterns`) does not wait for Numba.
    from dxlens.kernels.hashing import joined
    from dxlens.nlp.tokenizer.tokenizer import tokenize

    return reduce(joined, tokenize(term).hashes.tolist() or [0])


class Vocabulary:
    """A feature is a term (a word or a bigram), or the wording of a code: any of its phrases.

    hashes: each term's hash; 0 for a wording.
    wording_codes: the code of each wording, by feature id.
    idf: None when values are presence, or else the weights of L2-normalised TF-IDF.
    prominence: values are log2(1 + count), and a note's opening counts several times over. This
        suits labels that say what a note is about; an ICD code must not depend on where it stands.
    """

    def __init__(
        self,
        names: Sequence[str],
        hashes: Sequence[int] | NDArray[np.int64],
        wording_codes: Mapping[int, str],
        idf: Sequence[float] | NDArray[np.floating] | None = None,
        prominence: bool = False,
    ) -> None:
        self.names = list(names)
        self.hashes = np.asarray(hashes, np.int64)
        self.wording_codes = dict(wording_codes)
        self.idf = None if idf is None else np.asarray(idf, np.float32)
        self.prominence = prominence

    @classmethod
    def of(cls, terms: Sequence[str], codes: Sequence[str] = ()) -> Self:
        """The given terms, then the wording of the given codes."""
        return cls(terms, [term_hash(term) for term in terms], {}).with_wording_of(codes)

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        return cls(*msgspec.structs.astuple(bundle.json(FILE, _Stored)))

    def save(self, writer: BundleWriter) -> None:
        idf = None if self.idf is None else self.idf.tolist()
        hashes = self.hashes.tolist()
        writer.add_json(FILE, _Stored(self.names, hashes, self.wording_codes, idf, self.prominence))

    def __len__(self) -> int:
        return len(self.names)

    def find(self, term: str) -> int | None:
        """The id of a word or a bigram, however it is spelled."""
        return self.ids_by_hash.get(term_hash(term))

    @cached_property
    def ids_by_hash(self) -> dict[int, int]:
        return {value: feature for feature, value in enumerate(self.hashes.tolist()) if value}

    def subset(self, ids: Iterable[int]) -> Self:
        """These features, numbered in the order given."""
        kept = [int(feature) for feature in ids]
        codes = self.wording_codes
        return type(self)(
            [self.names[feature] for feature in kept],
            self.hashes[kept],
            {new: codes[old] for new, old in enumerate(kept) if old in codes},
            None if self.idf is None else self.idf[kept],
            self.prominence,
        )

    def with_wording_of(self, codes: Sequence[str]) -> Self:
        return type(self)(
            self.names + [f"wording of {code}" for code in codes],
            np.pad(self.hashes, (0, len(codes))),
            self.wording_codes | dict(enumerate(codes, len(self))),
            prominence=self.prominence,
        )

    def values(self, ids: NDArray[np.int32], counts: NDArray[np.number]) -> NDArray[np.float32]:
        """One note's feature values, from how often it holds each of these features."""
        if self.prominence:
            logs = np.log2(1 + np.minimum(counts, MAX_COUNT).astype(np.float32))
            return logs / max(1, float(np.linalg.norm(logs)) / _LONGEST_ROW)
        if self.idf is None:
            return np.sign(counts, dtype=np.float32)
        weighted = counts.astype(np.float32) * self.idf[ids]
        return weighted / np.linalg.norm(weighted)
