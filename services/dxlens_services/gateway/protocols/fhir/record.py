"""The resources of one request. References resolve among them, and nowhere else."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from dxlens.errors import InvalidInputError
from dxlens_services.gateway.protocols.fhir import resources as r4
from dxlens_services.gateway.protocols.json_requests import decode

_RESTFUL = re.compile(r"(?:(.*)/)?([A-Z][A-Za-z]+/[^/?]+?)(?:/_history/[^/]+)?")


class Entry(NamedTuple):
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


class Target(NamedTuple):
    """What a reference points at. A server that is not known is empty, and matches any."""

    server: str
    name: str

    def matches(self, other: "Target") -> bool:
        return self.name == other.name and len({self.server, other.server} - {""}) < 2


def entries_of(json: msgspec.Raw) -> Iterator[Entry]:
    """The resource itself, or what it holds if it is a Bundle."""
    head = decode(json, r4.Resource)
    if head.resource_type != "Bundle":
        yield Entry(head.resource_type, "", head, json)
        return
    for index, entry in enumerate(decode(json, r4.Bundle).entry):
        if len(entry.resource):
            place = f"Bundle.entry[{index}].resource"
            yield Entry(place, entry.full_url, decode(entry.resource, r4.Resource), entry.resource)


class Record:
    def __init__(self, entries: Iterable[Entry], patient: str | None = None) -> None:
        """`patient`, as Patient/ID, is whom the request says that it is about."""
        self.entries = list(entries)
        self._patient = patient
        self._by_url = {entry.url: entry for entry in self.entries if entry.url}
        self._by_target = {self.target_of(entry): entry for entry in self.entries}
        self._by_name = {target.name: entry for target, entry in self._by_target.items()}

    def target_of(self, entry: Entry) -> Target:
        server, name = _split(entry.url)
        return Target(server, name if server else entry.path or entry.url or entry.place)

    def target(self, reference: r4.Reference, source: Entry) -> Target:
        if not reference.reference:
            return Target("", repr(reference.identifier or reference.display))
        if entry := self._by_url.get(reference.reference):
            return self.target_of(entry)
        server, name = _split(reference.reference)
        return Target(server or _split(source.url).server, name)

    def resolve(self, reference: r4.Reference, source: Entry) -> Entry | None:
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


def _split(url: str) -> Target:
    match = _RESTFUL.fullmatch(url)
    return Target(match[1] or "", match[2]) if match else Target("", url)
