"""Which documents of a request to code, for whom, and in which setting."""

from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from dxlens.api import limits
from dxlens.api.notes import Setting
from dxlens.errors import InvalidInputError, TooLargeError
from dxlens_services.gateway.protocols.fhir import resources as r4
from dxlens_services.gateway.protocols.fhir.record import Entry, Record
from dxlens_services.gateway.protocols.json_requests import decode

DOCUMENT_KINDS = ("DocumentReference", "DiagnosticReport", "Composition")
_WITHDRAWN = ("entered-in-error", "cancelled")
_NOT_PATIENTS = ("Device", "Location", "Organization", "Practitioner")
# Encounter classes. Emergency and observation stays follow the outpatient coding guidelines.
_OUTPATIENT = ("AMB", "EMER", "FLD", "HH", "OBSENC", "VR")


class Skipped(NamedTuple):
    """What was not coded, and why. An exception would keep the request alive in a cycle."""

    place: str
    message: str
    kind: str = InvalidInputError.kind


@dataclass(eq=False)
class Document:
    entry: Entry
    fields: r4.Document
    subject: r4.Reference
    encounter: r4.Reference | None
    # The same whichever way the encounter's reference is written; empty with no encounter.
    visit: str
    setting: Setting

    @property
    def identifiers(self) -> list[r4.Identifier]:
        found = (self.fields.master_identifier, *_listed(self.fields.identifier))
        return [identifier for identifier in found if identifier and identifier.value]

    @property
    def reference(self) -> r4.Reference:
        if url := self.entry.path or self.entry.url:
            return r4.Reference(url)
        identifier = next(iter(self.identifiers), None)
        return r4.Reference("", self.entry.kind, identifier, self.entry.place)


def select_documents(record: Record, skipped: list[Skipped]) -> list[Document]:
    """The documents to code. Those passed over are added to `skipped`."""
    if sum(entry.kind in DOCUMENT_KINDS for entry in record.entries) > limits.MAX_BATCH_NOTES:
        raise TooLargeError(f"The request has more than {limits.MAX_BATCH_NOTES:,} documents.")
    documents = []
    settings = {id(e): _setting(e) for e in record.entries if e.kind == "Encounter"}
    for entry in record.entries:
        try:
            if entry.kind in DOCUMENT_KINDS:
                documents.append(_document(record, entry, settings))
            elif entry.kind == "Bundle":
                raise InvalidInputError("A Bundle inside a Bundle is not read. Send it by itself.")
        except InvalidInputError as error:
            skipped.append(Skipped(entry.place, str(error)))
    record.check_one_patient(record.target(each.subject, each.entry) for each in documents)

    replaced = _replaced(record, documents)
    reason = "The document is superseded by another in this request."
    skipped += (Skipped(each.entry.place, reason) for each in documents if each in replaced)
    return [document for document in documents if document not in replaced]


def _document(record: Record, entry: Entry, settings: dict[int, Setting]) -> Document:
    fields = decode(entry.json, r4.Document)
    for status in _WITHDRAWN:
        if status in (fields.status, fields.doc_status):
            raise InvalidInputError(f"The document's status is {status}.")
    subject = _portable(fields.subject, fields)
    if subject is None:
        raise InvalidInputError("The document has no subject that names a patient.")
    if (subject.type or record.target(subject, entry).name).startswith(_NOT_PATIENTS):
        raise InvalidInputError("The document's subject is not a patient.")
    encounter = _portable(fields.encounter or next(iter(fields.context.encounter), None), fields)
    if encounter is None:
        return Document(entry, fields, subject, None, "", "inpatient")
    setting = settings.get(id(record.resolve(encounter, entry)), "inpatient")
    visit = record.target(encounter, entry).name
    return Document(entry, fields, subject, encounter, visit, setting)


def _setting(encounter: Entry) -> Setting:
    outpatient = decode(encounter.json, r4.Encounter).kind.code in _OUTPATIENT
    return "outpatient" if outpatient else "inpatient"


def _portable(reference: r4.Reference | None, fields: r4.Document) -> r4.Reference | None:
    """`#id` means nothing outside its document, so the resource's identifier stands in."""
    if reference and reference.reference.startswith("#"):
        local, reference = reference.reference[1:], msgspec.structs.replace(reference, reference="")
        for held in decode(fields.contained, tuple[r4.Contained, ...]):
            if held.id == local and (identifiers := _listed(held.identifier)):
                reference = r4.Reference("", held.resource_type, identifiers[0], reference.display)
    if reference is None:
        return None
    identified = reference.identifier and reference.identifier.value
    return reference if reference.reference or reference.display or identified else None


def _replaced(record: Record, documents: list[Document]) -> set[Document]:
    """Those that another names as replaced, or superseded beside a current one of their kind."""
    named: dict[str | r4.Identifier | None, Document] = {}
    for document in documents:
        for relation in document.fields.relates_to:
            if relation.code == "replaces":
                reference = relation.target or relation.target_reference or r4.Reference()
                named[record.target(reference, document.entry).name] = document
                named[relation.target_identifier or reference.identifier] = document
    current = {
        (each.visit, each.fields.type) for each in documents if each.fields.status == "current"
    }

    def is_replaced(document: Document) -> bool:
        keys: list[str | r4.Identifier] = [record.target_of(document.entry).name]
        keys += document.identifiers
        if any(named.get(key, document) is not document for key in keys):
            return True
        superseded = document.fields.status == "superseded"
        return superseded and (document.visit, document.fields.type) in current

    return set(filter(is_replaced, documents))


def _listed(value: r4.Identifier | tuple[r4.Identifier, ...]) -> tuple[r4.Identifier, ...]:
    return value if isinstance(value, tuple) else (value,)
