"""Which words name which ICD-10-CM code, by the two indexes and the inclusion terms."""

from enum import IntEnum
from functools import cache
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from dxlens.terminology import official
from dxlens.terminology.official import Records
from dxlens.terminology.words import Words


class Source(IntEnum):
    INDEX = 0
    EXTERNAL_CAUSES = 1
    INCLUSION_TERM = 2


class Wording(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """One way to say a code. "Ulcer, stomach, acute, with hemorrhage" is one.

    code: may be a heading, or lack its seventh character.
    head: the words of the main term. An inclusion term has none.
    words: those of the subterms, which the note must say too.
    accompanied_by: the words after "with".
    cause: the words after "due to", "in" and "following".
    absent: the words after "without" and "not".
    optional: the nonessential modifiers, which change nothing.
    residual: the entry says "specified" or "NEC", so it is for what no other entry names.
    referred: it was reached through a "see" reference.
    manifestation: the second code that the entry requires, or "".
    """

    code: str
    source: Source
    head: Words
    words: Words = ()
    accompanied_by: Words = ()
    cause: Words = ()
    absent: Words = ()
    optional: Words = ()
    residual: bool = False
    referred: bool = False
    manifestation: str = ""


def all_wordings() -> list[Wording]:
    """In order of their codes. Unlike the others, this keeps nothing in memory."""
    return list(Records(official.arrays("wordings"), Wording))


def wordings_of(prefix: str) -> list[Wording]:
    """Those of a code and of its subdivisions."""
    return _records().starting_with(prefix)


def wording_at(row: int) -> Wording:
    return _records()[row]


@cache
def by_word() -> "Postings":
    """The rows of the wordings that hold each word, optional words included."""
    return Postings(official.arrays("wordings_by_word"))


class Postings:
    """For each word, the rows that hold it."""

    def __init__(self, stored: official.Arrays) -> None:
        self.words = stored["words"]
        self._bounds = np.cumsum(stored["counts"])
        self._rows = np.cumsum(stored["row_steps"], dtype=np.int32)

    @staticmethod
    def pack(rows_by_word: dict[str, list[int]]) -> official.Arrays:
        words = sorted(rows_by_word)
        rows = [row for word in words for row in rows_by_word[word]]
        return {
            "words": np.array([word.encode() for word in words], np.bytes_),
            "counts": np.array([0, *(len(rows_by_word[word]) for word in words)], np.int32),
            "row_steps": np.diff(rows, prepend=0).astype(np.int32),
        }

    def rows(self, word: str) -> NDArray[Any]:
        at = official.position_in(self.words, word)
        return self._rows[:0] if at is None else self._between(at, at + 1)

    def rows_starting(self, start: str) -> NDArray[Any]:
        found = official.starting_with(self.words, start)
        return np.unique(self._between(found.start, found.stop))

    def _between(self, first: int, after: int) -> NDArray[Any]:
        return self._rows[self._bounds[first] : self._bounds[after]]


@cache
def _records() -> Records[Wording]:
    return Records(official.arrays("wordings"), Wording)
