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


# Where several apply, the first one wins. "No family history of cancer" is negated, and "a history
# of possible stroke" is historical.
PRECEDENCE = (
    Assertion.NEGATED,
    Assertion.FAMILY,
    Assertion.HYPOTHETICAL,
    Assertion.HISTORICAL,
    Assertion.UNCERTAIN,
)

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


# Offsets count code points, end exclusive. Job records store mentions in this layout.
MENTION = np.dtype([(name, "<i4") for name in ("target", "start", "end", "assertion", "section")])
TOKEN = np.dtype(
    [
        ("hash", "<i8"),
        ("start", "<i4"),
        ("end", "<i4"),
        ("flags", "<i4"),
        ("assertion", "<i2"),
        ("section", "<i2"),
    ]
)


class Features(NamedTuple):
    """One sparse row: ascending feature ids and their values."""

    ids: NDArray[np.int32]
    values: NDArray[np.float32]


class Reading(NamedTuple):
    """A note's features and where they came from. Rows are in order of their start.

    features: the mentions that count toward the models, under the note's setting.
    mentions: a MENTION for each mention of a feature, whatever its assertion. Its target is the
        feature's id.
    wordings: a MENTION for each phrase of the lexicon. Its target is a position in the code set,
        or -1 for a phrase that names no code and only hides the shorter ones in it. None overlap.
    tokens: a TOKEN for each word. Their hashes give the words away, so they are never stored.
    """

    features: Features
    mentions: NDArray[np.void]
    wordings: NDArray[np.void]
    tokens: NDArray[np.void] = np.empty(0, TOKEN)

    def wording_tokens(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Each wording's first token, and the token after its last."""
        starts = np.ascontiguousarray(self.tokens["start"])
        firsts = starts.searchsorted(self.wordings["start"])
        return firsts, starts.searchsorted(self.wordings["end"])
