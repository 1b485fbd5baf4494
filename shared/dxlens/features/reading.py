"""What the featurizer hands to the models and the rules. It holds no text."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dxlens.api.notes import Note


class Assertion(IntEnum):
    PRESENT = 0
    UNCERTAIN = 1
    HISTORICAL = 2
    HYPOTHETICAL = 3
    NEGATED = 4
    FAMILY = 5


_OUTPATIENT = 1 << Assertion.PRESENT | 1 << Assertion.HISTORICAL
_COUNTED = {"outpatient": _OUTPATIENT, "inpatient": _OUTPATIENT | 1 << Assertion.UNCERTAIN}
_ALL = (1 << len(Assertion)) - 1


def counted(note: Note) -> int:
    """The assertions that count toward the note's features, as bits: `counted >> assertion & 1`."""
    return _ALL if note.all_mentions else _COUNTED[note.setting]


class Section(IntEnum):
    """The kind of heading that a mention stands under."""

    NONE = 0
    SUMMARY = 1  # Diagnoses, assessment, problem list, reason for the visit.
    NARRATIVE = 2  # Present illness, hospital course, plan.
    BACKGROUND = 3  # Past, social and family history, medications, allergies.
    FINDINGS = 4  # Review of systems, examination, laboratory, imaging.


# Columns of `Reading.mentions` and `Reading.wordings`.
TARGET, START, END, ASSERTION, SECTION = range(5)


class Features(NamedTuple):
    """One sparse row: ascending feature ids and their values."""

    ids: NDArray[np.int32]
    values: NDArray[np.float32]


class Reading(NamedTuple):
    """A note's features and where they came from. Rows are in order of their start.

    features: the mentions that count toward the models, under the note's setting.
    mentions: shape (m, 5), every mention of a feature, whatever its assertion. TARGET is the
        feature id.
    wordings: shape (w, 5), every phrase of the lexicon. TARGET is a position in the code set, or
        -1 for a phrase that names no code and only hides the shorter ones inside it. None overlap.
    """

    features: Features
    mentions: NDArray[np.int32]
    wordings: NDArray[np.int32]
