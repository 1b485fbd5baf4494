"""Reads the lexicon's tables, the built-in rows and then the user's, and checks each row."""

import re
from collections.abc import Iterator
from itertools import product
from math import prod
from typing import NamedTuple

from dxlens.errors import InvalidInputError
from dxlens.terminology.code_set import code_set_of
from dxlens.terminology.spelling import normalise_code
from dxlens.terminology.tables import OwnTables, own_rows, read_rows

SYNONYMS = {10: "synonyms.tsv", 9: "synonyms_icd9.tsv"}
HIDING = "hiding.tsv"
EQUIVALENTS = "equivalents.tsv"
CROSSWALK = "crosswalk.tsv"
TABLES = (*SYNONYMS.values(), HIDING, EQUIVALENTS, CROSSWALK)

_CHOICE = re.compile(r"\{([^{}]*)\}")
_BRACES = frozenset("{}|")
_MOST_CHOICES = 2000
_MOST_WORDS = 16
_ROLES = ("word", "shorthand", "link", "filler", "qualifier", "detail", "side")
_WORD = re.compile(r"[^\W_]+(?:['’]s)?")


class Listed(NamedTuple):
    """A phrase of a table. One with no code only hides."""

    code: str | None
    phrase: str
    from_user: bool


class Equivalent(NamedTuple):
    words: str
    meaning: str
    role: str


def read_synonyms(version: int, own: OwnTables) -> list[Listed]:
    name, listed = SYNONYMS[version], []
    for row, from_user in _rows(name, own):
        code = _code(name, row["code"], version)
        listed += [Listed(code, phrase, from_user) for phrase in phrases_in(row["phrases"], name)]
    return listed


def refuse_unusable_synonyms(version: int | None, own: OwnTables) -> None:
    """ICD-10-CM synonyms also serve an ICD-9-CM model, but not the other way round."""
    for listed_version, name in SYNONYMS.items():
        if version not in (9, listed_version) and own_rows(name, own):
            raise InvalidInputError(
                f"{name} lists ICD-{listed_version}-CM codes, and this model's labels are "
                f"{'ICD-10-CM codes' if version else 'not ICD codes'}. Remove the file."
            )


def read_hiding(own: OwnTables) -> list[Listed]:
    return [
        Listed(None, phrase, from_user)
        for row, from_user in _rows(HIDING, own)
        for phrase in phrases_in(row["phrases"], HIDING)
    ]


def read_equivalents(own: OwnTables) -> list[Equivalent]:
    """A row with no meaning only gives its words a role."""
    equivalents = []
    for row in read_rows(EQUIVALENTS, own):
        role = row["role"].lower()
        if role not in _ROLES:
            raise InvalidInputError(
                f"{EQUIVALENTS}: {row['role']!r} is not a role. Use one of: {', '.join(_ROLES)}."
            )
        for spelling in phrases_in(row["words"], EQUIVALENTS):
            equivalents.append(Equivalent(spelling, row["meaning"] or spelling, role))
    return equivalents


def read_crosswalk(own: OwnTables) -> dict[str, str]:
    return {
        _code(CROSSWALK, row["icd10"], 10): _code(CROSSWALK, row["icd9"], 9)
        for row in read_rows(CROSSWALK, own)
    }


def _code(name: str, cell: str, version: int) -> str:
    try:
        code = normalise_code(cell, version)
    except InvalidInputError as error:
        raise InvalidInputError(f"{name}: {error}") from None
    if code_set_of(version).position(code) is None:
        raise InvalidInputError(f"{name}: ICD-{version}-CM has no code {code}.")
    return code


def _rows(name: str, own: OwnTables) -> Iterator[tuple[dict[str, str], bool]]:
    """Each row, and whether it is the user's."""
    yield from ((row, False) for row in read_rows(name))
    yield from ((row, True) for row in own_rows(name, own))


def phrases_in(cell: str, name: str = "A table") -> list[str]:
    """Semicolons part the phrases. "{left|right|} knee" is three of them."""
    phrases = []
    for pattern in filter(str.strip, cell.split(";")):
        if _BRACES.isdisjoint(pattern):
            phrases.append(" ".join(pattern.split()))
            continue
        # Odd parts are the insides of braces.
        parts = [part.split("|") for part in _CHOICE.split(pattern)]
        if (
            not _BRACES.isdisjoint(_CHOICE.sub("", pattern))
            or prod(map(len, parts)) > _MOST_CHOICES
        ):
            raise InvalidInputError(
                f"{name}: write the choices in {pattern.strip()!r} as {{one|other}}, not nested, "
                f"with at most {_MOST_CHOICES} combinations. Semicolons part the phrases."
            )
        phrases += [" ".join("".join(chosen).split()) for chosen in product(*parts)]
    if not phrases:
        raise InvalidInputError(f"{name} has a row with no phrase.")
    for phrase in phrases:
        if not 0 < len(_WORD.findall(phrase)) <= _MOST_WORDS:
            raise InvalidInputError(f"{name}: {phrase!r} must have 1 to {_MOST_WORDS} words.")
    return phrases
