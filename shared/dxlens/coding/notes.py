"""A note once it is read and scored, and a mention in it."""

from dataclasses import dataclass

import msgspec
import numpy as np
from numpy.typing import NDArray

from dxlens.api.encounters import NoteType
from dxlens.models.blend import Floats
from dxlens.models.pdd.model import PddScore
from dxlens.nlp.reading import Assertion, Reading, Section

ASSERTIONS, SECTIONS = tuple(Assertion), tuple(Section)
# For loops over words. Python 3.11 takes ten times as long to find a member in its enum.
PRESENT, UNCERTAIN, HISTORICAL, HYPOTHETICAL, NEGATED, FAMILY = ASSERTIONS
_SUMMING_UP = frozenset({Section.SUMMARY, Section.REASONING})


@dataclass(slots=True, eq=False)
class ScoredNote:
    """number: its place among the encounter's notes, earliest first.

    probabilities: for each label, rows for the blend, PDD and the network.
    chosen: for each label, whether the blend reached its threshold.
    """

    number: int
    id: str
    type: NoteType
    date: str | None
    text: str
    reading: Reading
    pdd: PddScore
    probabilities: Floats
    chosen: NDArray[np.bool_]


class Mention(msgspec.Struct, eq=False, gc=False):
    """Words of a note, what the note asserts of them, and the section that they stand in."""

    note: ScoredNote
    start: int
    end: int
    assertion: Assertion
    section: Section

    @property
    def text(self) -> str:
        return self.note.text[self.start : self.end]

    def text_before(self, reach: int) -> str:
        """Up to this many characters."""
        return self.note.text[max(self.start - reach, 0) : self.start]

    @property
    def in_summary(self) -> bool:
        """In the assessment, the problem list or the final diagnoses."""
        return self.section in _SUMMING_UP
