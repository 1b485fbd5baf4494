"""Which documents of a request to code, for which patient, and in which encounter."""

from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from dxlens.api import limits
from dxlens.errors import InvalidInputError, TooLargeError
from dxlens_services.gateway.protocols.fhir import resources as r4
from dxlens_services.gateway.protocols.fhir.record import (
    Notice,
    PatientRecord,
    ResourceEntry,
    identifiers_of,
)
from dxlens_services.gateway.protocols.json_requests import decode

DOCUMENT_KINDS = ("DocumentReference", "DiagnosticReport", "Composition")
_WITHDRAWN = ("entered-in-error", "cancelled")
# Following a reference can cost as much as reading the resource that it names.
_MOST_LINKS = 10
_NOT_PATIENTS = ("Device", "Location", "Organization", "Practitioner")


class _Link(NamedTuple):
    """A document's reference, as it can stand in our answer, and what it points at."""

    reference: r4.Reference | None = None
    key: str = ""
    entry: ResourceEntry | None = None

    @property
    def kind(self) -> str:
        if self.entry:
            return self.entry.kind
        declared = self.reference.type.rpartition("/")[2] if self.reference else ""
        return declared or (self.key.partition("/")[0] if "/" in self.key else "")

    def entry_if(self, kind: str) -> ResourceEntry | None:
        return self.entry if self.kind == kind else None


@dataclass(eq=False)
class SelectedDocument:
    entry: ResourceEntry
    fields: r4.Document
    subject: r4.Reference
    encounter: r4.Reference | None
    # The same whichever way the encounter's reference is written; empty with no encounter.
    encounter_key: str
    # The resources themselves, where the request holds them.
    patient_entry: ResourceEntry | None
    encounter_entry: ResourceEntry | None

    @property
    def identifiers(self) -> list[r4.Identifier]:
        listed = self.fields.identifier
        found = (
            self.fields.master_identifier,
            *(listed if isinstance(listed, tuple) else [listed]),
        )
        return [identifier for identifier in found if identifier and identifier.value]

    @property
    def reference(self) -> r4.Reference:
        if url := self.entry.path or self.entry.url:
            return r4.Reference(url)
        identifier = next(iter(self.identifiers), None)
        return r4.Reference("", self.entry.kind, identifier, self.entry.place)


def select_documents(record: PatientRecord, skipped: list[Notice]) -> list[SelectedDocument]:
    """The documents to code. Those passed over are added to `skipped`."""
    if sum(entry.kind in DOCUMENT_KINDS for entry in record.entries) > limits.MAX_BATCH_NOTES:
        raise TooLargeError(f"The request has more than {limits.MAX_BATCH_NOTES:,} documents.")
    documents = []
    for entry in record.entries:
        try:
            if entry.kind in DOCUMENT_KINDS:
                documents.append(_document(record, entry))
            elif entry.kind == "Bundle":
                raise InvalidInputError("A Bundle inside a Bundle is not read. Send it by itself.")
        except InvalidInputError as error:
            skipped.append(Notice(entry.place, str(error)))
    record.check_one_patient(record.target(each.subject, each.entry) for each in documents)

    replaced = _replaced(record, documents)
    reason = "The document is superseded by another in this request."
    skipped += (Notice(each.entry.place, reason) for each in documents if each in replaced)
    return [document for document in documents if document not in replaced]


def _document(record: PatientRecord, entry: ResourceEntry) -> SelectedDocument:
    fields = decode(entry.json, r4.Document)
    for status in _WITHDRAWN:
        if status in (fields.status, fields.doc_status):
            raise InvalidInputError(f"The document's status is {status}.")
    if entry.head.is_modified or fields.has_modified_part:
        raise InvalidInputError(f"The document {r4.MODIFIED}, which could change what it means.")
    contained = _contained(entry, fields)
    subject = _follow(fields.subject, record, entry, contained)
    if subject.reference is None:
        raise InvalidInputError("The document has no subject that names a patient.")
    if subject.kind.startswith(_NOT_PATIENTS):
        raise InvalidInputError("The document's subject is not a patient.")
    named = [fields.encounter] if fields.encounter else fields.context.encounter[:_MOST_LINKS]
    encounter = _encounter(
        [_follow(each, record, entry, contained) for each in named], record, entry
    )
    return SelectedDocument(
        entry,
        fields,
        subject.reference,
        encounter.reference,
        encounter.key,
        subject.entry_if("Patient"),
        encounter.entry_if("Encounter"),
    )


def _encounter(named: list[_Link], record: PatientRecord, entry: ResourceEntry) -> _Link:
    """A DocumentReference may name an EpisodeOfCare there too, which a Condition may not."""
    links = [link for link in named if link.key and link.kind != "EpisodeOfCare"]
    if record.encounter is None:
        return next(iter(links), _Link())
    current = _follow(r4.Reference(record.encounter), record, entry, {})
    if not links or any(link.key == current.key for link in links):
        return current
    if not record.only_that_encounter:
        return links[0]
    # An identifier that the request does not resolve could well be this encounter's.
    if any(link.key.startswith(("Encounter/", "urn:")) for link in links):
        raise InvalidInputError("The document is of another encounter.")
    return current


def _contained(entry: ResourceEntry, fields: r4.Document) -> dict[str, ResourceEntry]:
    held = enumerate(decode(fields.contained, list[msgspec.Raw]))
    entries = (
        ResourceEntry(f"{entry.place}.contained[{at}]", "", decode(json, r4.Resource), json)
        for at, json in held
    )
    return {f"#{each.head.id}": each for each in entries}


def _follow(
    reference: r4.Reference | None,
    record: PatientRecord,
    entry: ResourceEntry,
    contained: dict[str, ResourceEntry],
) -> _Link:
    if reference is None:
        return _Link()
    held = contained.get(reference.reference)
    if reference.reference.startswith("#"):
        # `#id` means nothing outside its document, so the resource's identifier stands in.
        identifier = next(iter(identifiers_of(held.json) if held else ()), reference.identifier)
        kind = held.kind if held else reference.type
        reference = r4.Reference("", kind, identifier, reference.display)
    identified = reference.identifier and reference.identifier.value
    if not (reference.reference or reference.display or identified):
        return _Link(None, held.place, held) if held else _Link()
    key = record.target(reference, entry).name
    return _Link(reference, key, held or record.resolve(reference, entry))


def _replaced(record: PatientRecord, documents: list[SelectedDocument]) -> set[SelectedDocument]:
    """Those that another names as replaced, or superseded beside a current one of their kind."""
    named: dict[str | r4.Identifier | None, SelectedDocument] = {}
    for document in documents:
        for relation in document.fields.relates_to:
            if relation.code == "replaces":
                reference = relation.target or relation.target_reference or r4.Reference()
                named[record.target(reference, document.entry).name] = document
                named[relation.target_identifier or reference.identifier] = document
    current = {
        (each.encounter_key, _type_of(each))
        for each in documents
        if each.fields.status == "current"
    }

    def is_replaced(document: SelectedDocument) -> bool:
        keys: list[str | r4.Identifier] = [record.target_of(document.entry).name]
        keys += document.identifiers
        if any(named.get(key, document) is not document for key in keys):
            return True
        superseded = document.fields.status == "superseded"
        return superseded and (document.encounter_key, _type_of(document)) in current

    return set(filter(is_replaced, documents))


def _type_of(document: SelectedDocument) -> tuple[tuple[str, str], ...]:
    return document.fields.type.codes if document.fields.type else ()
