"""A note as callers send it, and the checks that every interface applies to it."""

from collections.abc import Sized
from typing import Literal, get_args

import msgspec

from dxlens.api import limits
from dxlens.errors import InvalidInputError, TooLargeError

Setting = Literal["inpatient", "outpatient"]
SETTINGS = get_args(Setting)


class Patient(msgspec.Struct, forbid_unknown_fields=True):
    """`age` is in years, and `birth_date` is ISO."""

    age: float | None = None
    sex: Literal["female", "male", "other", "unknown"] | None = None
    birth_date: str | None = None


class Note(msgspec.Struct, forbid_unknown_fields=True):
    """A clinical note and how to code it."""

    text: str
    id: str = ""
    top_k: int = 10
    setting: Setting = "inpatient"
    all_mentions: bool = False
    patient: Patient | None = None
    date: str | None = None
    billed: list[str] | None = None
    min_probability: float | None = None


def check_note(note: Note) -> None:
    """Raise the error that names what is wrong with the note, if anything is."""
    text = note.text
    if not isinstance(text, str):
        raise InvalidInputError(f"The note must be text, not {type(text).__name__}.")
    if len(text) > limits.MAX_NOTE_CHARACTERS:
        raise TooLargeError(
            f"The note has {len(text):,} characters; the limit is {limits.MAX_NOTE_CHARACTERS:,}."
        )
    if not text or text.isspace():
        raise InvalidInputError("The note is empty.")
    if not _is_text(text):
        raise InvalidInputError("The note is not text: it holds NUL or half a surrogate pair.")
    if not isinstance(note.id, str):
        raise InvalidInputError(f"The id must be text, not {type(note.id).__name__}.")
    if len(note.id) > limits.MAX_ID_CHARACTERS:
        raise InvalidInputError(f"The id is longer than {limits.MAX_ID_CHARACTERS} characters.")
    if not 0 <= note.top_k <= limits.MAX_TOP_K:
        raise InvalidInputError(f"top_k must be between 0 and {limits.MAX_TOP_K:,}.")
    if note.setting not in SETTINGS:
        raise InvalidInputError("setting must be inpatient or outpatient.")


def _is_text(text: str) -> bool:
    try:
        return b"\0" not in text.encode()
    except UnicodeEncodeError:
        return False


def check_batch(notes: Sized) -> None:
    if len(notes) > limits.MAX_BATCH_NOTES:
        raise TooLargeError(
            f"The request has {len(notes):,} notes; the limit is {limits.MAX_BATCH_NOTES:,}."
        )
