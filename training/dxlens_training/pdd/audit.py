"""Step 8: whether each training record's patterns agree with its labels."""

import numpy as np
from numpy.typing import NDArray

from dxlens.models.blend import Floats
from dxlens.models.pdd.records import Verdict

CONVINCING = 0.8
# Each of a record's many possible codes is another chance to be wrong about it.
CONVINCING_OF_MANY = 0.9


def audit(
    probabilities: Floats,
    targets: NDArray[np.bool_],
    has_pattern: NDArray[np.bool_],
    exclusive: bool,
) -> tuple[NDArray[np.int8], NDArray[np.int32]]:
    """Each record's verdict, and for a mislabelled one the missing label that is best backed."""
    lacking = np.where(targets, 0, probabilities)
    rival = lacking.max(axis=1, initial=0)
    own = probabilities.max(axis=1, initial=0, where=targets)
    convincing = CONVINCING if exclusive else CONVINCING_OF_MANY
    verdict = np.select(
        [~has_pattern, rival >= convincing, (own >= 0.5) & (own > rival)],
        [Verdict.OUTLIER, Verdict.MISLABELLED, Verdict.CORRECT],
        Verdict.UNDECIDED,
    )
    backed = np.where(
        verdict == Verdict.MISLABELLED, lacking.argmax(axis=1) if targets.size else -1, -1
    )
    return verdict.astype(np.int8), backed.astype(np.int32)
