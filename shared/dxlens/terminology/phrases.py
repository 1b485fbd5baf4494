"""The phrases that name codes: ICD's own, which are compiled, and those of the wording tables."""

from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from dxlens.terminology import official
from dxlens.terminology.code_set import CodeSet, code_set_of
from dxlens.terminology.tables import OwnTables
from dxlens.terminology.titles import has_inner_punctuation
from dxlens.terminology.wording_tables import Listed, read_crosswalk, read_hiding, read_synonyms

# The target of a phrase that names no code, and only hides the shorter ones inside it.
HIDES = -1


class Rank(IntEnum):
    """Where codes share a phrase, the lowest rank takes it. A variant adds how far it strays."""

    USER = 0
    HIDING = 10
    ICD9_SYNONYM = 20
    SYNONYM = 30
    TITLE = 40
    INCLUSION_TERM = 41
    INDEX = 42
    # Added to wording that serves the other version of ICD.
    BORROWED = 100


class Phrase(NamedTuple):
    """list_only: it is made of everyday words, so counts only as an item in a list of diagnoses."""

    code: str | None
    text: str
    rank: int
    list_only: bool = False


class PhraseColumns(NamedTuple):
    """Many phrases, by column.

    text: the phrases, each ended by a line feed.
    targets: positions among the official codes, or HIDES.
    capitals, punctuated: it is written in capitals; it has a comma or the like inside it.
    """

    text: str
    targets: NDArray[np.int32]
    ranks: NDArray[np.uint8]
    capitals: NDArray[np.bool_]
    punctuated: NDArray[np.bool_]
    list_only: NDArray[np.bool_]

    @classmethod
    def of(cls, phrases: Sequence[Phrase], position: Callable[[str], int | None]) -> Self:
        codes = {phrase.code for phrase in phrases if phrase.code}
        found: dict[str | None, int] = {c: at for c in codes if (at := position(c)) is not None}
        return cls(
            "".join(f"{phrase.text}\n" for phrase in phrases),
            np.array([found.get(phrase.code, HIDES) for phrase in phrases], np.int32),
            np.array([phrase.rank for phrase in phrases], np.uint8),
            np.array([phrase.text.isupper() for phrase in phrases], bool),
            np.array([has_inner_punctuation(phrase.text) for phrase in phrases], bool),
            np.array([phrase.list_only for phrase in phrases], bool),
        )

    @classmethod
    def load(cls, name: str) -> Self:
        stored = official.arrays(name)
        targets = np.cumsum(stored["target_steps"], dtype=np.int32)
        text = stored["text"].tobytes().decode()
        return cls(text, targets, *(stored[name] for name in cls._fields[2:]))

    def pack(self) -> official.Arrays:
        return {
            "text": np.frombuffer(self.text.encode(), np.uint8),
            "target_steps": np.diff(self.targets, prepend=0).astype(np.int32),
            **dict(zip(self._fields[2:], map(np.asarray, self[2:]), strict=True)),
        }

    @classmethod
    def joined(cls, *parts: Self) -> Self:
        texts, *columns = zip(*parts, strict=True)
        return cls("".join(texts), *map(np.concatenate, columns))

    def where(self, kept: NDArray[np.bool_]) -> Self:
        lines = self.text.split("\n")
        text = "".join(f"{lines[at]}\n" for at in np.flatnonzero(kept).tolist())
        columns: list[Any] = [np.asarray(column)[kept] for column in self[1:]]
        return type(self)(text, *columns)


def phrases_of(icd_version: int | None, own: OwnTables) -> PhraseColumns:
    """Every phrase of a version of ICD. Labels that are not ICD codes have none."""
    position = code_set_of(icd_version).position
    if icd_version is None:
        return PhraseColumns.of([], position)
    synonyms = list(_listed(read_synonyms(10, own), Rank.SYNONYM, sided=True))
    icd10 = PhraseColumns.joined(
        PhraseColumns.of(synonyms, code_set_of(10).position), PhraseColumns.load("phrases10")
    )
    hiding = PhraseColumns.of(list(_listed(read_hiding(own), Rank.HIDING)), position)
    if icd_version == 10:
        return PhraseColumns.joined(icd10, hiding)
    targets = np.append(icd9_positions(own), HIDES)[icd10.targets]
    ranks = icd10.ranks + Rank.BORROWED * (icd10.ranks >= Rank.TITLE)
    borrowed = icd10._replace(targets=targets.astype(np.int32), ranks=ranks.astype(np.uint8))
    listed = list(_listed(read_synonyms(9, own), Rank.ICD9_SYNONYM))
    return PhraseColumns.joined(
        borrowed.where((targets != HIDES) & (icd10.ranks < Rank.BORROWED)),
        PhraseColumns.of(listed, position),
        PhraseColumns.load("phrases9"),
        hiding,
    )


def icd9_positions(own: OwnTables = None) -> NDArray[np.int32]:
    """For each ICD-10-CM code, the ICD-9-CM code of crosswalk.tsv or of CMS's mapping, or -1."""
    icd10, icd9 = code_set_of(10), code_set_of(9)
    positions = official.arrays("crosswalk")["icd9_positions"].copy()
    for code, icd9_code in read_crosswalk(own).items():
        positions[_meaning_the_same(icd10, code)] = icd9.position(icd9_code)
    return positions


def _meaning_the_same(code_set: CodeSet, code: str) -> list[int]:
    """A code, its default, and the headings that have the same default."""
    default = code_set.default(code_set.position(code) or 0)
    category = code_set.starting_with(code[:3])
    return [at for at in category if code_set.default(at) == default] + [default]


@cache
def sided_codes() -> dict[str, dict[str, str]]:
    """For M25.569 (pain in unspecified knee): right M25.561, left M25.562."""
    return msgspec.json.decode(official.arrays("sides")["json"].tobytes())


def with_sides(phrase: Phrase, sided: dict[str, dict[str, str]]) -> Iterator[Phrase]:
    """From "knee pain", "left knee pain" with the code for the left."""
    # A code's own title outranks a built-in phrase that was only given a side.
    rank = Rank.USER + 1 if phrase.rank == Rank.USER else max(phrase.rank + 1, Rank.TITLE)
    for side, code in sided.get(phrase.code or "", {}).items():
        yield Phrase(code, f"{side} {phrase.text}", rank, phrase.list_only)
        if code.startswith("H"):
            organ = "eye" if code < "H60" else "ear"
            yield Phrase(code, f"{side} {organ} {phrase.text}", rank, phrase.list_only)


def _listed(rows: list[Listed], rank: int, *, sided: bool = False) -> Iterator[Phrase]:
    for code, text, from_user in rows:
        phrase = Phrase(code, text, Rank.USER if from_user else rank)
        yield phrase
        if sided:
            yield from with_sides(phrase, sided_codes())
