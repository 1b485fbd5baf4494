"""A document once it is read: its text, and what it says of the patient and the encounter."""

from typing import Literal

import msgspec

from dxlens.api.encounters import NoteType
from dxlens.api.notes import Patient, Setting

DocumentFormat = Literal["text", "markdown", "html", "rtf", "pdf", "docx", "hl7v2", "ccda"]


class Document(msgspec.Struct):
    """Dates are ISO, and `date` is the day of writing. Only HL7 v2 and C-CDA give more than text.

    warning: what the text lacks, such as a PDF's scanned pages.
    """

    text: str
    format: DocumentFormat = "text"
    warning: str = ""
    id: str = ""
    type: NoteType = "other"
    date: str | None = None
    patient: Patient | None = None
    patient_id: str = ""
    setting: Setting | None = None
    admitted: str | None = None
    discharged: str | None = None


class DocumentKey(msgspec.Struct, frozen=True, order=True):
    patient_id: str
    id: str


class DocumentList(msgspec.Struct):
    """A file is one document, except that an HL7 v2 file may hold several messages.

    skipped: why each message that is not among the documents was left out.
    withdrawn: the documents that a message cancels or replaces, in this file or another.
    """

    documents: list[Document]
    skipped: list[str] = []
    withdrawn: list[DocumentKey] = []
