"""The CDS services that discovery lists, and the request that each takes."""

import msgspec

from dxlens.errors import InvalidInputError, PreconditionError
from dxlens_services.gateway.protocols.fhir import resources as r4
from dxlens_services.gateway.protocols.fhir.documents import DOCUMENT_KINDS
from dxlens_services.gateway.protocols.fhir.encounters import SettingChoice
from dxlens_services.gateway.protocols.fhir.record import (
    Notice,
    PatientRecord,
    ResourceEntry,
    entries_of,
    failure_in,
    other_pages_of,
)
from dxlens_services.gateway.protocols.json_requests import decode
from dxlens_services.gateway.protocols.json_size import check_values

_PATIENT = "patient={{context.patientId}}"
_ENCOUNTER = "encounter={{context.encounterId}}"
_PATIENT_ITSELF = "Patient/{{context.patientId}}"
_ENCOUNTER_ITSELF = "Encounter/{{context.encounterId}}"


class CdsService(msgspec.Struct, rename="camel"):
    id: str
    hook: str
    title: str
    description: str
    prefetch: dict[str, str]
    usage_requirements: str = "Prefetch the notes with their data inline: dxlens fetches nothing."

    @property
    def codes_a_whole_stay(self) -> bool:
        return self.hook == "encounter-discharge"

    @property
    def setting(self) -> SettingChoice:
        """A chart is mostly opened in a clinic, where an uncertain diagnosis is not coded."""
        return SettingChoice(default="inpatient" if self.codes_a_whole_stay else "outpatient")


SERVICES = (
    CdsService(
        "dxlens-encounter-discharge",
        "encounter-discharge",
        "Diagnosis codes at discharge",
        "Suggests diagnosis codes from the notes of the stay, each with its evidence.",
        {
            "notes": f"DocumentReference?{_PATIENT}&{_ENCOUNTER}&status=current",
            "patient": _PATIENT_ITSELF,
            "encounter": _ENCOUNTER_ITSELF,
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
            "patient": _PATIENT_ITSELF,
            "encounter": _ENCOUNTER_ITSELF,
            "conditions": f"Condition?{_PATIENT}&category=encounter-diagnosis",
        },
    ),
)


class _Context(msgspec.Struct, rename="camel"):
    patient_id: r4.Short
    encounter_id: r4.Short | None = None


class _HookRequest(msgspec.Struct, rename="camel"):
    """`fhirServer` and `fhirAuthorization` are never read."""

    hook: str
    hook_instance: str
    context: _Context
    prefetch: dict[str, msgspec.Raw] | None = None


def read_request(body: bytes, service: CdsService) -> PatientRecord:
    """Everything that was prefetched, under whichever key, for the patient in the context."""
    check_values(body)
    request = decode(body, _HookRequest)
    if request.hook != service.hook:
        raise InvalidInputError(f"This service takes the {service.hook} hook.")
    prefetch = request.prefetch or {}
    found = {
        key: list(entries_of(json))
        for key, json in prefetch.items()
        if memoryview(json)[:1] == b"{"
    }
    searches = [key for key in found if key == "notes" or _has_documents(found[key])]
    gaps = [failure_in(prefetch[key], found[key]) for key in searches]
    entries = [entry for own in found.values() for entry in own]
    # Asked for the latest note alone, a server rightly says that there are more.
    if service.codes_a_whole_stay or not _has_documents(entries):
        gaps += [other_pages_of(prefetch[key]) for key in searches]
    if not _has_documents(entries):
        _check_that_there_are_no_notes(prefetch, gaps)
    patient, encounter = request.context.patient_id, request.context.encounter_id
    return PatientRecord(
        entries,
        gaps,
        patient=f"Patient/{patient.removeprefix('Patient/')}",
        encounter=f"Encounter/{encounter.removeprefix('Encounter/')}" if encounter else None,
        only_that_encounter=service.codes_a_whole_stay,
    )


def recorded_codes(record: PatientRecord) -> set[tuple[str, str]]:
    """The encounter and the code of each Condition that the EHR has already."""
    return {
        (record.target(known.encounter, entry).name if known.encounter else "", coding.code)
        for entry in record.entries
        if entry.kind == "Condition"
        for known in (decode(entry.json, r4.Condition),)
        if not (known.is_modified or entry.head.is_modified)
        if all(status.code != "entered-in-error" for status in known.verification_status.coding)
        for coding in known.code.coding
    }


def _has_documents(entries: list[ResourceEntry]) -> bool:
    return any(entry.kind in DOCUMENT_KINDS for entry in entries)


def _check_that_there_are_no_notes(
    prefetch: dict[str, msgspec.Raw], gaps: list[Notice | None]
) -> None:
    """Only null or an empty search says so. Else "no cards" would pass for "nothing to code"."""
    if any(gaps):
        raise PreconditionError(
            "The prefetch of the notes holds an error or an empty page, and no note."
        )
    notes = prefetch.get("notes")
    if notes is None or (
        notes != msgspec.Raw(b"null") and decode(notes, r4.Resource).resource_type != "Bundle"
    ):
        raise PreconditionError(
            "Send the notes by prefetch, under `notes`: dxlens fetches nothing."
        )
