"""What the featurizer hands to the models and the rules. It holds no text."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Assertion(IntEnum):
    PRESENT = 0
    UNCERTAIN = 1
    HISTORICAL = 2
    HYPOTHETICAL = 3
    NEGATED = 4
    FAMILY = 5


# Columns of `Reading.mentions` and `Reading.wordings`.
TARGET, START, END, ASSERTION, INSIDE = range(5)


class Features(NamedTuple):
    """One sparse row: ascending feature ids and their values."""

    ids: NDArray[np.int32]
    values: NDArray[np.float32]


class Reading(NamedTuple):
    """A note's features and where they came from. Rows are in order of their start.

    features: the mentions that count toward the models, under the note's setting.
    mentions: shape (m, 5), every mention of a feature, whatever its assertion. TARGET is the
        feature id. INSIDE is the row of `wordings` whose longer phrase holds it, or -1.
    wordings: shape (w, 4), every phrase of the lexicon. TARGET is a position in the code set, or
        -1 for a phrase that names no code and only hides the shorter ones inside it.
    """

    features: Features
    mentions: NDArray[np.int32]
    wordings: NDArray[np.int32]
