"""Notes' labels as a matrix."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array


def label_matrix(labels_by_note: Sequence[Iterable[str]], labels: Sequence[str]) -> csr_array:
    """Booleans of shape (notes, labels). Other labels are left out."""
    column_of = {label: column for column, label in enumerate(labels)}
    rows = [sorted({column_of[x] for x in own if x in column_of}) for own in labels_by_note]
    columns = np.array([column for row in rows for column in row], np.int32)
    bounds = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(columns), bool), columns, bounds), (len(rows), len(labels)))
