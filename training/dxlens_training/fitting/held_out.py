"""What one fold's models said of the notes that they never saw."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dxlens.models.blend import Floats


@dataclass
class HeldOut:
    """`truth` and the two models' logits are (notes, labels).

    notes, labels: which of the training notes and of the final labels these are.
    support: each label's notes among those that the fold trained on.
    worded: whether ICD's wording of the label is a feature.
    """

    notes: NDArray[np.intp]
    labels: NDArray[np.intp]
    truth: NDArray[np.bool_]
    pdd: Floats
    network: Floats
    support: NDArray[np.int64]
    worded: NDArray[np.bool_]
