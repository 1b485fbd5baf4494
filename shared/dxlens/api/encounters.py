"""An encounter as callers send it: all the notes of one stay or visit."""

import datetime
from typing import Literal, get_args

import msgspec

from dxlens.api import facts, limits
from dxlens.api.facts import Patient, Setting
from dxlens.api.notes import Note, check_batch, check_options, check_text
from dxlens.errors import InvalidInputError, TooLargeError

NoteType = Literal[
    "emergency",
    "admission",
    "progress",
    "consult",
    "operative",
    "discharge",
    "visit",
    "result",
    "other",
]
NOTE_TYPES = get_args(NoteType)

# A history and physical may be written this long before a stay, and a summary this long after.
DAYS_AROUND_A_STAY = 30


class EncounterNote(msgspec.Struct, forbid_unknown_fields=True):
    """Notes of one day count in the order given. `patient_id` guards against a mix-up."""

    text: str
    id: str = ""
    type: NoteType = "other"
    date: str | None = None
    patient_id: str = ""


class EncounterRequest(msgspec.Struct, forbid_unknown_fields=True):
    """Dates are ISO. `date` is that of discharge or service, and picks the code set."""

    notes: list[EncounterNote]
    id: str = ""
    top_k: int = 10
    setting: Setting = "inpatient"
    patient: Patient | None = None
    admitted: str | None = None
    date: str | None = None
    billed: list[str] | None = None
    procedures: list[str] = []
    discharge_status: int | None = None
    min_probability: float | None = None
    all_mentions: bool = False


def notes_of(request: EncounterRequest) -> list[Note]:
    """The notes as the scoring steps take them. One with no id is named by its place: notes[0]."""
    return [
        Note(
            note.text,
            note.id or f"notes[{place}]",
            request.top_k,
            request.setting,
            request.all_mentions,
            date=request.date,
        )
        for place, note in enumerate(request.notes)
    ]


def encounter_of(note: Note) -> EncounterRequest:
    """A note that is sent alone is an encounter of one note."""
    return EncounterRequest(
        [EncounterNote(note.text, note.id)],
        note.id,
        note.top_k,
        note.setting,
        note.patient,
        date=note.date,
        billed=note.billed,
        min_probability=note.min_probability,
        all_mentions=note.all_mentions,
    )


def check_encounter(request: EncounterRequest) -> None:
    """Raise the error that names what is wrong with the encounter, if anything is."""
    facts.check_id(request.id)
    facts.check_setting(request.setting)
    facts.check_stay(request.patient, request.admitted, request.date)
    facts.check_procedures(request.procedures)
    facts.check_discharge_status(request.discharge_status)
    check_options(request.top_k, request.billed, request.min_probability)
    _check_notes(request.notes)
    _check_ids(request)
    _check_note_dates(request)


def _check_notes(notes: list[EncounterNote]) -> None:
    if not notes:
        raise InvalidInputError("The encounter has no notes.")
    check_batch(notes)
    characters = 0
    for place, note in enumerate(notes):
        check_text(note.text, f"notes[{place}].text")
        facts.check_id(note.id, f"notes[{place}].id")
        facts.check_id(note.patient_id, f"notes[{place}].patient_id")
        if note.type not in NOTE_TYPES:
            raise InvalidInputError(f"notes[{place}].type must be one of {', '.join(NOTE_TYPES)}.")
        characters += len(note.text)
        if characters > limits.MAX_REQUEST_BYTES:
            raise TooLargeError(
                f"The notes have more than {limits.MAX_REQUEST_BYTES:,} characters in all."
            )


def _check_ids(request: EncounterRequest) -> None:
    places: dict[str, int] = {}
    for place, note in enumerate(notes_of(request)):
        if (earlier := places.setdefault(note.id, place)) != place:
            raise InvalidInputError(f"notes[{earlier}] and notes[{place}] have the same id.")
    patients = {request.patient.id: "patient.id"} if request.patient and request.patient.id else {}
    for place, given in enumerate(request.notes):
        if given.patient_id:
            patients.setdefault(given.patient_id, f"notes[{place}].patient_id")
        if len(patients) > 1:
            raise InvalidInputError(
                f"{' and '.join(patients.values())} name different patients. An encounter has one."
            )


def _check_note_dates(request: EncounterRequest) -> None:
    for place, note in enumerate(request.notes):
        facts.parse_date(note.date, f"notes[{place}].date")
        if contradiction := contradiction_of(note, request):
            raise InvalidInputError(f"notes[{place}].date is {contradiction}.")


def contradiction_of(note: EncounterNote, request: EncounterRequest) -> str | None:
    """How a note's date contradicts the encounter's, if it does. The dates are well formed."""
    if note.date is None:
        return None
    if request.patient and note.date < (request.patient.birth_date or ""):
        return "before patient.birth_date"
    if request.admitted and note.date < request.admitted and note.type == "discharge":
        return "before admitted, but it is a discharge note"
    if request.admitted and _days(note.date, request.admitted) > DAYS_AROUND_A_STAY:
        return f"more than {DAYS_AROUND_A_STAY} days before admitted"
    if request.date and _days(request.date, note.date) > DAYS_AROUND_A_STAY:
        return f"more than {DAYS_AROUND_A_STAY} days after date, the day of discharge or service"
    return None


def _days(first: str, last: str) -> int:
    return (datetime.date.fromisoformat(last) - datetime.date.fromisoformat(first)).days
