"""An encounter as callers send it: all the notes of one stay or visit."""

from typing import Literal

import msgspec

from dxlens.api.notes import Patient, Setting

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


class EncounterNote(msgspec.Struct, forbid_unknown_fields=True):
    text: str
    id: str = ""
    type: NoteType = "other"
    date: str | None = None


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
