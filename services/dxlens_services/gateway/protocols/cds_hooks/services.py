"""The CDS services that discovery lists, and the request that each takes."""

from collections.abc import Iterator

import msgspec

from dxlens.errors import InvalidInputError, PreconditionError
from dxlens_services.gateway.protocols.fhir import resources as r4
from dxlens_services.gateway.protocols.fhir.documents import DOCUMENT_KINDS
from dxlens_services.gateway.protocols.fhir.record import Entry, Record, entries_of
from dxlens_services.gateway.protocols.json_requests import decode
from dxlens_services.gateway.protocols.json_size import check_values

_PATIENT = "patient={{context.patientId}}"
_ENCOUNTER = "encounter={{context.encounterId}}"
_VISIT = "Encounter/{{context.encounterId}}"


class CdsService(msgspec.Struct, rename="camel"):
    id: str
    hook: str
    title: str
    description: str
    prefetch: dict[str, str]
    usage_requirements: str = "Prefetch the notes with their data inline: dxlens fetches nothing."


SERVICES = (
    CdsService(
        "dxlens-encounter-discharge",
        "encounter-discharge",
        "Diagnosis codes at discharge",
        "Suggests diagnosis codes from the notes of the stay, each with its evidence.",
        {
            "notes": f"DocumentReference?{_PATIENT}&{_ENCOUNTER}&status=current",
            "encounter": _VISIT,
            "conditions": f"Condition?{_PATIENT}&{_ENCOUNTER}",
        },
    ),
    CdsService(
        "dxlens-patient-view",
        "patient-view",
        "Diagnosis codes from the latest note",
        "Suggests diagnosis codes from the patient's latest note, each with its evidence.",
        {
            "notes": f"DocumentReference?{_PATIENT}&status=current&_sort=-date&_count=1",
            "encounter": _VISIT,
            "conditions": f"Condition?{_PATIENT}&category=encounter-diagnosis",
        },
    ),
)


class _Context(msgspec.Struct, rename="camel"):
    patient_id: r4.Short


class _HookRequest(msgspec.Struct, rename="camel"):
    """`fhirServer` and `fhirAuthorization` are never read."""

    hook: str
    hook_instance: str
    context: _Context
    prefetch: dict[str, msgspec.Raw] | None = None


def read_request(body: bytes, service: CdsService) -> Record:
    """Everything that was prefetched, under whichever key, for the patient in the context."""
    check_values(body)
    request = decode(body, _HookRequest)
    if request.hook != service.hook:
        raise InvalidInputError(f"This service takes the {service.hook} hook.")
    prefetch = request.prefetch or {}
    entries = list(_prefetched(prefetch))
    if not any(entry.kind in DOCUMENT_KINDS for entry in entries) and not _has_no_notes(prefetch):
        raise PreconditionError(
            "Send the notes by prefetch, under `notes`: dxlens fetches nothing."
        )
    patient = request.context.patient_id.removeprefix("Patient/")
    return Record(entries, patient=f"Patient/{patient}")


def recorded_codes(record: Record) -> set[tuple[str, str]]:
    """The encounter and the code of each Condition that the EHR has already."""
    return {
        (record.target(known.encounter, entry).name if known.encounter else "", coding.code)
        for entry in record.entries
        if entry.kind == "Condition"
        for known in (decode(entry.json, r4.Condition),)
        if all(status.code != "entered-in-error" for status in known.verification_status.coding)
        for coding in known.code.coding
    }


def _prefetched(prefetch: dict[str, msgspec.Raw]) -> Iterator[Entry]:
    for json in prefetch.values():
        if memoryview(json)[:1] == b"{":
            yield from entries_of(json)


def _has_no_notes(prefetch: dict[str, msgspec.Raw]) -> bool:
    """Null or an empty search says that there are none. An OperationOutcome says that it failed."""
    if "notes" not in prefetch:
        return False
    notes = prefetch["notes"]
    return notes == msgspec.Raw(b"null") or decode(notes, r4.Resource).resource_type == "Bundle"
