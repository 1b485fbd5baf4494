"""What the training notes look like, as the fixed point of comparison for every explanation."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dxlens.io.bundle import Bundle, BundleWriter

FILE = "background.npz"
ROWS = 16


class Background(NamedTuple):
    """Values to swap in for a note's own, and how widely each feature varies.

    rows: shape (ROWS, features). Each cell comes from a training note drawn for it alone, so
        every column has its training distribution and no row is a real record.
    spread: shape (features,), the standard deviation in training.
    prevalence: shape (features,), the share of training notes that hold the feature.
    """

    rows: NDArray[np.float32]
    spread: NDArray[np.float32]
    prevalence: NDArray[np.float32]

    @classmethod
    def fit(cls, matrix: Any, seed: int) -> Self:
        """`matrix` is a SciPy CSR matrix of shape (notes, features)."""
        notes, features = matrix.shape
        donors = np.random.default_rng(seed).integers(notes, size=ROWS * features)
        cells = np.asarray(matrix[donors, np.tile(np.arange(features), ROWS)], np.float32)
        values = matrix.data.astype(np.float64)
        mean = np.bincount(matrix.indices, values, features) / notes
        variance = np.bincount(matrix.indices, values**2, features) / notes - mean**2
        spread = np.sqrt(variance.clip(0)).astype(np.float32)
        prevalence = np.bincount(matrix.indices, values != 0, features) / notes
        return cls(cells.reshape(ROWS, features), spread, prevalence.astype(np.float32))

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        return cls(**bundle.arrays(FILE))

    def save(self, writer: BundleWriter) -> None:
        writer.add_arrays(FILE, self._asdict())

    def narrowed(self, feature_ids: NDArray[np.int32]) -> Self:
        return type(self)(*(array[..., feature_ids] for array in self))
