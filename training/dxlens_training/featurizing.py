"""The features of many notes as one matrix, read exactly as serving reads them."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from dxlens.api.notes import Note
from dxlens.nlp.features.featurizer import Featurizer
from dxlens.nlp.features.vocabulary import MAX_COUNT, Vocabulary
from dxlens_training.parallel import map_texts

Row = tuple[NDArray[np.int32], NDArray[np.number]]
Advance = Callable[[], object]


def feature_matrix(featurizer: Featurizer, texts: Sequence[str], all_mentions: bool) -> csr_matrix:
    """The values that the models are served, as float32 of shape (notes, features)."""

    def row(text: str) -> Row:
        return featurizer.read([Note(text, all_mentions=all_mentions)])[0].features

    return _stack(map_texts(row, texts), len(featurizer.vocabulary), np.float32)


def count_matrix(
    featurizer: Featurizer, texts: Sequence[str], all_mentions: bool, advance: Advance = int
) -> csr_matrix:
    """How often each note holds each feature, as uint8 that stops at 255: five bytes an entry."""

    def row(text: str) -> Row:
        ids, counts = featurizer.count(Note(text, all_mentions=all_mentions))
        return ids, np.minimum(counts, MAX_COUNT)

    return _stack(map_texts(row, texts), len(featurizer.vocabulary), np.uint8, advance)


def value_matrix(vocabulary: Vocabulary, counts: csr_matrix) -> csr_matrix:
    """Counts of the vocabulary's features, as the values that the models are served."""
    counts = counts.sorted_indices()
    bounds = counts.indptr[1:-1]
    rows = zip(np.split(counts.indices, bounds), np.split(counts.data, bounds), strict=True)
    values = ((ids, vocabulary.values(ids, row)) for ids, row in rows)
    return _stack(values, len(vocabulary), np.float32)


def _stack(
    rows: Iterable[Row], width: int, dtype: type[np.number], advance: Advance = int
) -> csr_matrix:
    # A bytearray grows in place, where joining arrays would hold the matrix twice.
    indices, data, bounds = bytearray(), bytearray(), [0]
    for ids, values in rows:
        indices += ids.astype(np.int32, copy=False).data
        data += values.astype(dtype, copy=False).data
        bounds.append(bounds[-1] + len(ids))
        advance()
    parts = np.frombuffer(data, dtype), np.frombuffer(indices, np.int32), bounds
    return csr_matrix(parts, shape=(len(bounds) - 1, width))
