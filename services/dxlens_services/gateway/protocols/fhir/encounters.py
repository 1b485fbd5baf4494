"""The texts of one encounter, and what its resources say of it, as a request to the core."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

import msgspec

from dxlens.api.encounters import EncounterNote, EncounterRequest, NoteType, contradiction_of
from dxlens.api.facts import MAX_AGE, Patient, Setting, check_stay, service_date
from dxlens.errors import InvalidInputError
from dxlens.io.note_types import note_type_of
from dxlens_services.gateway.protocols.fhir import resources as r4
from dxlens_services.gateway.protocols.fhir.documents import SelectedDocument
from dxlens_services.gateway.protocols.fhir.record import Notice, ResourceEntry
from dxlens_services.gateway.protocols.fhir.sources import SourceText
from dxlens_services.gateway.protocols.json_requests import decode

R = TypeVar("R", r4.Encounter, r4.Patient)

# Emergency and observation stays follow the outpatient coding guidelines.
SETTING_OF_CLASS: dict[str, Setting] = {
    **dict.fromkeys(("IMP", "ACUTE", "NONAC", "SS"), "inpatient"),
    **dict.fromkeys(("AMB", "EMER", "FLD", "HH", "OBSENC", "VR"), "outpatient"),
}
# Below this age, a year of birth alone cannot settle the edits.
_SURELY_ADULT = 21


@dataclass(frozen=True)
class SettingChoice:
    """`asked` overrules the resources, and `default` is for when they do not say."""

    asked: Setting | None = None
    default: Setting = "inpatient"


def encounter_request(
    sources: list[SourceText], person: r4.Patient, choice: SettingChoice, warnings: list[Notice]
) -> EncounterRequest:
    """A note's id is its place in `sources`. What is assumed or left out is added to `warnings`."""
    encounter_entry = next(filter(None, (s.document.encounter_entry for s in sources)), None)
    encounter = _read(encounter_entry, r4.Encounter, warnings)
    known = choice.asked or SETTING_OF_CLASS.get(encounter.kind.code)
    known = known or next(filter(None, (source.content.setting for source in sources)), None)
    setting = known or choice.default
    if encounter_entry and not known:
        message = (
            f"The Encounter's class is not one that dxlens knows, so it is coded as {setting}."
        )
        warnings.append(Notice(encounter_entry.place, message, "unknown_code"))

    admitted, date = _period(encounter, sources, setting)
    patient = _patient(person, sources, admitted or date)
    try:
        check_stay(patient, admitted, date)
    except InvalidInputError as error:
        raise InvalidInputError(
            f"The Encounter's period, the documents' dates and the birthDate disagree: {error}"
        ) from None
    request = EncounterRequest([], "", 0, setting, patient, admitted, date)
    # With no sign of a hospital stay, a report that is sent alone is the record to code.
    reports_alone = not known and all(_note_type(source) == "result" for source in sources)
    for place in _earliest_first(sources):
        source = sources[place]
        note_type = "other" if reports_alone else _note_type(source)
        note = EncounterNote(source.text, str(place), note_type, _day(_written(source)))
        # A DocumentReference's date is when it was filed, which may be long after the stay.
        if contradiction_of(note, request):
            note.date = None
            message = "The document's date lies outside its encounter. It was coded all the same."
            warnings.append(Notice(source.document.entry.place, message))
        request.notes.append(note)
    return request


def read_patient(documents: Iterable[SelectedDocument], warnings: list[Notice]) -> r4.Patient:
    """A request is about one patient, so any document's will do."""
    entry = next(filter(None, (document.patient_entry for document in documents)), None)
    return _read(entry, r4.Patient, warnings)


def _read(entry: ResourceEntry | None, kind: type[R], warnings: list[Notice]) -> R:
    """The resource's fields, or empty ones if it is missing or cannot be taken at its word."""
    if entry is None:
        return kind()
    fields = decode(entry.json, kind)
    mistaken = isinstance(fields, r4.Encounter) and fields.status == "entered-in-error"
    if entry.head.is_modified or mistaken:
        why = "was entered in error" if mistaken else r4.MODIFIED
        warnings.append(Notice(entry.place, f"The {entry.kind} {why}, so it was not read."))
        return kind()
    return fields


def _period(
    encounter: r4.Encounter, sources: list[SourceText], setting: Setting
) -> tuple[str | None, str | None]:
    """The days of admission, and of discharge or service. An open stay ends with its last note."""
    admissions = _given(source.content.admitted for source in sources)
    discharges = _given(source.content.discharged for source in sources)
    start = _day(encounter.period.start) or min(admissions, default=None)
    end = _day(encounter.period.end) or max(discharges, default=None)
    if start and end and start > end:
        raise InvalidInputError("The Encounter's period ends before it starts.")
    if setting == "outpatient" and (start or end):
        return start, end or start
    served = [_day(s.document.fields.context.period.end or _written(s)) for s in sources]
    return start, end or max(_given([start, *served]), default=None)


def _patient(resource: r4.Patient, sources: list[SourceText], day: str | None) -> Patient | None:
    attached = next(filter(None, (source.content.patient for source in sources)), Patient())
    patient = msgspec.structs.replace(attached, id="")
    patient.sex = resource.gender or patient.sex
    if born := _day(resource.birth_date):
        patient.birth_date, patient.age = born, None
    elif resource.birth_date and not patient.birth_date:
        years = service_date(day).year - int(resource.birth_date[:4])
        patient.age = years if _SURELY_ADULT <= years <= MAX_AGE else patient.age
    return None if patient == Patient() else patient


def _note_type(source: SourceText) -> NoteType:
    fields = source.document.fields
    concepts = [each for each in (fields.type, fields.code, *fields.categories) if each]
    names = [name for concept in concepts for name in concept.names]
    named = note_type_of(*names[:20], fields.title[:200])
    if source.document.entry.kind == "DiagnosticReport":
        # US Core files an operation's report as a DiagnosticReport too.
        return named if named == "operative" else "result"
    return source.content.type if named == "other" else named


def _written(source: SourceText) -> str:
    fields = source.document.fields
    times = (
        source.created,
        fields.date,
        fields.effective_date_time,
        fields.effective_period.start,
        fields.issued,
        source.content.date,
        fields.context.period.start,
    )
    return next(filter(None, times), "")


def _earliest_first(sources: list[SourceText]) -> list[int]:
    """Notes of one day count in this order. An undated one stays behind the one sent before it."""
    instants, latest = [], datetime.datetime.min.replace(tzinfo=datetime.UTC)
    for source in sources:
        latest = _instant(_written(source)) or latest
        instants.append(latest)
    return sorted(range(len(sources)), key=instants.__getitem__)


def _instant(value: str) -> datetime.datetime | None:
    """None for no date, and for a year or a month alone."""
    if len(value) < len("2026-11-07"):
        return None
    try:
        # FHIR allows a leap second.
        instant = datetime.datetime.fromisoformat(value.replace(":59:60", ":59:59"))
    except ValueError:
        raise InvalidInputError("A resource has a date that is not on the calendar.") from None
    return instant if instant.tzinfo else instant.replace(tzinfo=datetime.UTC)


def _day(value: str) -> str | None:
    """The day where it was written, whatever the time zone."""
    instant = _instant(value)
    return instant.date().isoformat() if instant else None


def _given(days: Iterable[str | None]) -> list[str]:
    return [day for day in days if day]
