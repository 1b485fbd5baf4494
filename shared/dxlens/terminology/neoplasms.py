"""The Table of Neoplasms."""

from functools import cache
from typing import Literal

import msgspec

from dxlens.terminology import official
from dxlens.terminology.official import Records
from dxlens.terminology.words import Words

Behavior = Literal["primary", "secondary", "in_situ", "benign", "uncertain", "unspecified"]


class Site(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """One name of a row. A code may be a heading; an empty cell is "".

    head: the words of the first level, such as "lung". The row for no site has none.
    words: those of the levels below, such as "upper lobe".
    """

    head: Words
    words: Words
    optional: Words
    primary: str
    secondary: str
    in_situ: str
    benign: str
    uncertain: str
    unspecified: str

    def code(self, behavior: Behavior) -> str:
        return getattr(self, behavior)


@cache
def sites() -> list[Site]:
    return list(Records(official.arrays("neoplasm_sites"), Site))
