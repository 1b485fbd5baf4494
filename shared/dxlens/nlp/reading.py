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
    SUMMARY = 1  # Diagnoses, assessment, problem list.
    NARRATIVE = 2  # Present illness.
    BACKGROUND = 3  # Past, social and family history, allergies.
    FINDINGS = 4  # Examination.
    COMPLAINT = 5  # Chief complaint, reason for the visit, admitting and differential diagnoses.
    COURSE = 6  # Hospital course, procedures.
    PLAN = 7  # Plan, discussion, instructions.
    SYSTEMS = 8  # Review of systems.
    RESULTS = 9  # Laboratory and imaging, and what a test "showed" in the narrative or the course.
    MEDICATIONS = 10
    EARLIER = 11  # What the narrative tells in the past tense, and what is called remote.
    REASONING = 12  # The later, full sentences of an item of the summary.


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
