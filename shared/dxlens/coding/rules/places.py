"""Sets of places, as bits. A mention's place is its assertion and its section together."""

import numpy as np

from dxlens.kernels.compiling import helper
from dxlens.nlp.reading import Assertion, Section

# These never count toward a code, so their section does not matter. The rest then fit 64 bits.
_UNPLACED = (Assertion.HYPOTHETICAL, Assertion.NEGATED)


def _places() -> list[list[int]]:
    rows, bit = [], 0
    for assertion in Assertion:
        stride = assertion not in _UNPLACED
        rows.append([1 << bit + stride * section for section in Section])
        bit = rows[-1][-1].bit_length()
    return rows


# By assertion and then section.
PLACE = np.array(_places(), np.int64)
_BY_ASSERTION = np.bitwise_or.reduce(PLACE, axis=1)
PRESENT, UNCERTAIN, HISTORICAL, HYPOTHETICAL, NEGATED, FAMILY = _BY_ASSERTION.tolist()


def under(*sections: Section) -> int:
    return int(np.bitwise_or.reduce(PLACE[:, sections], axis=None))


ANYWHERE = under(*Section)
SUMMED_UP = under(Section.SUMMARY, Section.REASONING)


@helper
def firmest(said: int) -> int:
    """The firmest assertion among these places. With none, it is PRESENT."""
    for assertion in range(len(_BY_ASSERTION)):
        if said & _BY_ASSERTION[assertion]:
            return assertion
    return 0
