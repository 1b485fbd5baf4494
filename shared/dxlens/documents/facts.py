"""Dates and patients as HL7 writes them, in v2 messages and C-CDA alike."""

import datetime
from collections.abc import Callable

from dxlens.api.documents import Document
from dxlens.api.facts import MAX_AGE, Patient, Sex, age_of

# Reads a document that another holds, from its bytes and its content type.
ReadEmbedded = Callable[[bytes, str], Document]

_SEXES: dict[str, Sex] = {"F": "female", "M": "male", "O": "other", "A": "other", "UN": "other"}


def iso_date(*timestamps: str | None) -> str | None:
    """The day of the first timestamp, such as 202611071530-0500, that names one."""
    for timestamp in filter(None, timestamps):
        digits = timestamp.strip().replace("-", "", 2 if timestamp[4:5] == "-" else 0)[:8]
        if len(digits) == 8 and digits.isdigit():
            try:
                return datetime.date.fromisoformat(digits).isoformat()
            except ValueError:
                continue
    return None


def patient_of(born: str | None, sex: str | None, document: Document) -> Patient | None:
    """The age is that at admission, or else on the document's date."""
    patient = Patient(sex=_SEXES.get((sex or "").strip().upper()), birth_date=iso_date(born))
    age = age_of(patient, document.admitted, document.discharged or document.date)
    # Systems enter 1800-01-01 and the like for a birth date that nobody knows.
    patient = Patient(age if age is not None and 0 <= age <= MAX_AGE else None, patient.sex)
    return None if patient == Patient() else patient
