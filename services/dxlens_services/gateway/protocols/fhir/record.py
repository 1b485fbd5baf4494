"""The resources of one request. References resolve among them, and nowhere else."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from dxlens.errors import InvalidInputError
from dxlens_services.gateway.protocols.fhir import resources as r4
from dxlens_services.gateway.protocols.json_requests import decode

INCOMPLETE = "incomplete"
_CONSEQUENCE = "The record is incomplete, and the missing notes could change these codes."
_RESTFUL = re.compile(r"(?:(.*)/)?([A-Z][A-Za-z]+/[^/?]+?)(?:/_history/[^/]+)?")


class ResourceEntry(NamedTuple):
    """`place` is where the resource stands in the request, as FHIRPath."""

    place: str
    url: str
    head: r4.Resource
    json: msgspec.Raw

    @property
    def kind(self) -> str:
        return self.head.resource_type

    @property
    def path(self) -> str:
        return f"{self.kind}/{self.head.id}" if self.head.id else ""


class Notice(NamedTuple):
    """Something to tell the caller about a place in the request.

    It is no exception, because one that is stored keeps the whole request alive in a cycle.
    """

    place: str
    message: str
    kind: str = InvalidInputError.kind


class Target(NamedTuple):
    """What a reference points at. A server that is not known is empty, and matches any."""

    server: str
    name: str

    def matches(self, other: "Target") -> bool:
        return self.name == other.name and len({self.server, other.server} - {""}) < 2


def entries_of(json: msgspec.Raw) -> Iterator[ResourceEntry]:
    """The resource itself, or what it holds if it is a Bundle."""
    head = decode(json, r4.Resource)
    if head.resource_type != "Bundle":
        yield ResourceEntry(head.resource_type, "", head, json)
        return
    for index, entry in enumerate(decode(json, r4.Bundle).entry):
        if len(entry.resource):
            head = decode(entry.resource, r4.Resource)
            if entry.is_modified:
                head = msgspec.structs.replace(head, modifier_extension=(r4.Element(),))
            yield ResourceEntry(
                f"Bundle.entry[{index}].resource", entry.full_url, head, entry.resource
            )


def failure_in(json: msgspec.Raw, entries: Iterable[ResourceEntry]) -> Notice | None:
    """Says so if this answer to a search, with these entries, reports an error."""
    outcomes = (entry for entry in entries if entry.kind == "OperationOutcome")
    statuses = (entry.response.status for entry in _as_bundle(json).entry)
    if any(decode(each.json, r4.OperationOutcome).is_failure for each in outcomes) or any(
        status.startswith(("4", "5")) for status in statuses
    ):
        return Notice("Bundle", f"The search for the documents failed. {_CONSEQUENCE}", INCOMPLETE)
    return None


def other_pages_of(json: msgspec.Raw) -> Notice | None:
    """Says so if this is one page of a longer search."""
    bundle = _as_bundle(json)
    paged = any(link.relation in ("next", "previous", "prev") for link in bundle.link)
    if paged or bundle.total > sum(entry.search.mode == "match" for entry in bundle.entry):
        message = f"The Bundle is one page of several, and dxlens fetches none. {_CONSEQUENCE}"
        return Notice("Bundle", message, INCOMPLETE)
    return None


def _as_bundle(json: msgspec.Raw) -> r4.Bundle:
    is_bundle = decode(json, r4.Resource).resource_type == "Bundle"
    return decode(json, r4.Bundle) if is_bundle else r4.Bundle()


class PatientRecord:
    """gaps: the signs that the request holds only some of the documents.

    patient, encounter: what a hook's context says that it is about, as Patient/ID and Encounter/ID.
    only_that_encounter: documents of other encounters are not to be coded.
    """

    def __init__(
        self,
        entries: Iterable[ResourceEntry],
        gaps: Iterable[Notice | None] = (),
        *,
        patient: str | None = None,
        encounter: str | None = None,
        only_that_encounter: bool = False,
    ) -> None:
        self.entries = list(entries)
        self.gaps = [gap for gap in gaps if gap]
        self.encounter = encounter
        self.only_that_encounter = only_that_encounter
        self._patient = patient
        self._by_url = {entry.url: entry for entry in self.entries if entry.url}
        self._by_target = {self.target_of(entry): entry for entry in self.entries}
        self._by_name = {target.name: entry for target, entry in self._by_target.items()}
        self._by_identifier = {
            identifier: entry
            for entry in self.entries
            if entry.kind in ("Patient", "Encounter")
            for identifier in identifiers_of(entry.json)
            # A bare number could be a patient's in one place and a visit's in another.
            if identifier.system
        }

    def target_of(self, entry: ResourceEntry) -> Target:
        server, name = _split(entry.url)
        return Target(server, name if server else entry.path or entry.url or entry.place)

    def target(self, reference: r4.Reference, source: ResourceEntry) -> Target:
        if not reference.reference:
            if reference.identifier and (entry := self._by_identifier.get(reference.identifier)):
                return self.target_of(entry)
            return Target("", repr(reference.identifier or reference.display))
        if entry := self._by_url.get(reference.reference):
            return self.target_of(entry)
        server, name = _split(reference.reference)
        return Target(server or _split(source.url).server, name)

    def resolve(self, reference: r4.Reference, source: ResourceEntry) -> ResourceEntry | None:
        target = self.target(reference, source)
        entry = self._by_target.get(target) or self._by_name.get(target.name)
        return entry if entry and self.target_of(entry).matches(target) else None

    def check_one_patient(self, subjects: Iterable[Target]) -> None:
        patients = set(subjects)
        if self._patient:
            patients.add(Target("", self._patient))
        for entry in self.entries:
            if entry.kind == "Patient":
                patients.add(self.target_of(entry))
            for reference in (entry.head.subject, entry.head.patient):
                if isinstance(reference, r4.Reference):
                    target = self.target(reference, entry)
                    if target.name.startswith("Patient/"):
                        patients.add(target)
        servers = {patient.server for patient in patients} - {""}
        if len(servers) > 1 or len({patient.name for patient in patients}) > 1:
            raise InvalidInputError("The request mixes patients. Send one patient at a time.")


def identifiers_of(json: msgspec.Raw) -> list[r4.Identifier]:
    found = decode(json, r4.Identified).identifier
    return [each for each in (found if isinstance(found, tuple) else (found,)) if each.value]


def _split(url: str) -> Target:
    match = _RESTFUL.fullmatch(url)
    return Target(match[1] or "", match[2]) if match else Target("", url)
