"""The tabular list's instructions for an ICD-10-CM code."""

from functools import cache, lru_cache

import msgspec

from dxlens.terminology import official
from dxlens.terminology.official import Records
from dxlens.terminology.words import Words


class Instruction(msgspec.Struct, frozen=True, array_like=True):
    """One line of a note.

    prefixes: the codes that it names. There are none for "underlying disease".
    conditional: the note says "if applicable", "if known" or "any".
    """

    prefixes: tuple[str, ...]
    words: Words
    conditional: bool


class Notes(msgspec.Struct, frozen=True, omit_defaults=True):
    """manifestation: the code follows that of its underlying disease, and is never listed first.

    seventh_characters: each character with its meaning, such as "A": "initial encounter".
    """

    code_first: tuple[Instruction, ...] = ()
    use_additional: tuple[Instruction, ...] = ()
    code_also: tuple[Instruction, ...] = ()
    manifestation: bool = False
    seventh_characters: dict[str, str] = {}


@lru_cache(maxsize=8192)
def notes_of(code: str) -> Notes:
    """The notes of a code, and then those of its ancestors, its block and its chapter."""
    found = [notes for end in range(len(code), 2, -1) if (notes := _own_notes(code[:end]))]
    return Notes(
        tuple(line for notes in found for line in notes.code_first),
        tuple(line for notes in found for line in notes.use_additional),
        tuple(line for notes in found for line in notes.code_also),
        any(notes.manifestation for notes in found),
        next((notes.seventh_characters for notes in found if notes.seventh_characters), {}),
    )


@lru_cache(maxsize=8192)
def _own_notes(code: str) -> Notes | None:
    return _records().get(code)


@cache
def _records() -> Records[Notes]:
    return Records(official.arrays("notes"), Notes)
