"""The Table of Drugs and Chemicals."""

import msgspec

from dxlens.terminology import official
from dxlens.terminology.official import Records
from dxlens.terminology.words import Words


class Substance(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """One name of a substance. Codes lack their seventh character; an empty cell is "".

    head: the words of the main term.
    words: those of its subterms: "sulfate" under "Magnesium".
    """

    head: Words
    words: Words
    optional: Words
    accidental: str
    self_harm: str
    assault: str
    undetermined: str
    adverse_effect: str
    underdosing: str

    @property
    def stem(self) -> str:
        """What its codes share: T39.1X for acetaminophen."""
        return self.accidental[:-1]


def substances() -> list[Substance]:
    return list(Records(official.arrays("substances"), Substance))
