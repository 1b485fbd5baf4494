"""A note as callers send it, and the checks that every interface applies to it."""

from collections.abc import Sized

import msgspec

from dxlens.api import facts, limits
from dxlens.api.facts import SETTINGS, Patient, Setting
from dxlens.api.markup import check_prose
from dxlens.errors import InvalidInputError, TooLargeError

__all__ = ["SETTINGS", "Note", "Patient", "Setting", "check_batch", "check_note"]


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
    check_text(note.text)
    facts.check_id(note.id)
    facts.check_setting(note.setting)
    check_options(note.top_k, note.billed, note.min_probability)
    if note.patient is not None or note.date is not None:
        facts.check_stay(note.patient, None, note.date)


def check_text(text: str, name: str = "The note") -> None:
    if not isinstance(text, str):
        raise InvalidInputError(f"{name} must be text, not {type(text).__name__}.")
    if len(text) > limits.MAX_NOTE_CHARACTERS:
        raise TooLargeError(
            f"{name} has {len(text):,} characters; the limit is {limits.MAX_NOTE_CHARACTERS:,}."
        )
    if not text or text.isspace():
        raise InvalidInputError(f"{name} is empty.")
    if not _is_text(text):
        raise InvalidInputError(f"{name} is not text: it holds NUL or half a surrogate pair.")
    try:
        check_prose(text)
    except InvalidInputError as error:
        raise InvalidInputError(str(error).replace("The note", name, 1)) from None


def check_options(top_k: int, billed: list[str] | None, min_probability: float | None) -> None:
    if not 0 <= top_k <= limits.MAX_TOP_K:
        raise InvalidInputError(f"top_k must be between 0 and {limits.MAX_TOP_K:,}.")
    if billed is not None:
        facts.check_diagnoses(billed, "billed")
    if min_probability is not None and not (
        isinstance(min_probability, int | float) and 0 <= min_probability <= 1
    ):
        raise InvalidInputError("min_probability must be between 0 and 1.")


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
