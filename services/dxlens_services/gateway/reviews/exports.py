"""Finished reviews as files. Pages of one export can be joined end to end."""

import io
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from dxlens.api.predictions import Drg
from dxlens.api.reviews import ExportFormat, ExportRequest, Review
from dxlens.errors import InvalidInputError, PreconditionError
from dxlens.io.writer import write_csv_rows
from dxlens_services.gateway.protocols.fhir.conditions import SYSTEMS, concept
from dxlens_services.gateway.reviews.changes import codes_with
from dxlens_services.gateway.reviews.code_checks import CodeChecks

Json = dict[str, Any]

MEDIA_TYPES: dict[ExportFormat, str] = {
    "csv": "text/csv",
    "fhir": "application/fhir+ndjson",
    "training": "application/jsonl",
}
_CSV_HEADER = (
    *("review_id", "encounter_id", "patient_id", "setting", "admitted", "date", "drg"),
    *("sequence", "code", "title", "poa", "billable", "finished_by", "finished_at"),
    "model_version",
)
_MS_DRG = "https://www.cms.gov/Medicare/Medicare-Fee-for-Service-Payment/AcuteInpatientPPS/MS-DRG-Classifications-and-Software"
_ICD_10_PCS = "http://www.cms.gov/Medicare/Coding/ICD10"
_ABSENT = "http://hl7.org/fhir/StructureDefinition/data-absent-reason"
_UNKNOWN = {"extension": [{"url": _ABSENT, "valueCode": "unknown"}]}


class _Diagnosis(NamedTuple):
    code: str
    title: str = ""
    poa: str | None = None
    billable: bool | None = None


def export(reviews: Sequence[Review], request: ExportRequest, checks: CodeChecks) -> bytes:
    if request.format == "csv":
        # Without the byte-order mark, Excel reads the file in a legacy code page.
        stream = io.StringIO(newline="")
        if not request.after:
            stream.write("\ufeff")
            write_csv_rows(stream, [_CSV_HEADER])
        write_csv_rows(stream, (row for review in reviews for row in _csv_rows(review, checks)))
        return stream.getvalue().encode()
    as_json = _fhir_claim if request.format == "fhir" else _training_line
    return msgspec.json.Encoder().encode_lines(as_json(review, checks) for review in reviews)


def _claim(review: Review, checks: CodeChecks) -> tuple[list[_Diagnosis], Drg | None]:
    inpatient = review.setting == "inpatient"
    given = {line.code: line.poa if inpatient else None for line in review.codes}
    try:
        checked = checks.claim(review.encounter, review.codes)
    except (PreconditionError, InvalidInputError):
        # The labels are not ICD codes, or are another model's. That must not hold up the rest.
        return [_Diagnosis(code, poa=given[code]) for code in review.claim], None
    diagnoses = []
    for code, each in zip(review.claim, checked.codes, strict=True):
        poa = "exempt" if inpatient and each.poa_exempt else given[code]
        diagnoses.append(_Diagnosis(code, each.title, poa, each.billable))
    return diagnoses, checked.drg


def _csv_rows(review: Review, checks: CodeChecks) -> Iterator[list[object]]:
    """A row for each code. A claim with no code still gets one, so that it is not missed."""
    diagnoses, drg = _claim(review, checks)
    encounter = review.encounter
    about = [review.id, review.encounter_id, review.patient_id, review.setting]
    stay = [encounter.admitted, encounter.date, drg and drg.code]
    finished = [review.updated_by, review.updated_at.isoformat(timespec="seconds")]
    for sequence, (code, title, poa, billable) in enumerate(diagnoses or [_Diagnosis("")], 1):
        can_bill = None if billable is None else "yes" if billable else "no"
        line = [sequence if code else None, code, title, poa, can_bill]
        yield [*about, *stay, *line, *finished, review.model_version]


def _fhir_claim(review: Review, checks: CodeChecks) -> Json:
    """A draft: R4 requires a provider and a coverage, which only the billing system knows."""
    diagnoses, drg = _claim(review, checks)
    encounter = review.encounter
    kind = "institutional" if review.setting == "inpatient" else "professional"
    entries = [
        _fhir_diagnosis(sequence, each, drg, checks.system)
        for sequence, each in enumerate(diagnoses, 1)
    ]
    procedures = [
        {"sequence": at, "procedureCodeableConcept": _coded(_ICD_10_PCS, code.strip().upper())}
        for at, code in enumerate(encounter.procedures, 1)
    ]
    return _filled(
        resourceType="Claim",
        id=review.id,
        identifier=review.encounter_id and [{"value": review.encounter_id}],
        status="draft",
        type=concept("claim-type", kind),
        use="claim",
        patient={"identifier": {"value": review.patient_id}} if review.patient_id else _UNKNOWN,
        billablePeriod=_filled(start=encounter.admitted or encounter.date, end=encounter.date),
        created=review.updated_at.isoformat(timespec="seconds"),
        enterer={"display": review.updated_by},
        provider=_UNKNOWN,
        priority=concept("processpriority", "normal"),
        diagnosis=entries,
        procedure=procedures,
        insurance=[{"sequence": 1, "focal": True, "coverage": _UNKNOWN}],
    )


def _fhir_diagnosis(sequence: int, each: _Diagnosis, drg: Drg | None, system: str | None) -> Json:
    first = sequence == 1
    poa = each.poa if each.poa != "exempt" else None
    coded: Json = {"text": each.code}
    if system and each.billable is not None:
        coded = _coded(SYSTEMS[system], each.code, each.title)
    if each.billable is False:
        coded["text"] = f"{each.title} (not billable)".lstrip()
    return _filled(
        sequence=sequence,
        diagnosisCodeableConcept=coded,
        type=first and [concept("ex-diagnosistype", "principal")],
        onAdmission=poa and concept("ex-diagnosis-on-admission", poa.lower()),
        packageCode=first and drg and _coded(_MS_DRG, drg.code, drg.title),
    )


def _coded(system: str, code: str, display: str = "") -> Json:
    return {"coding": [_filled(system=system, code=code, display=display)]}


def _training_line(review: Review, checks: CodeChecks) -> Json:
    encounter = review.encounter
    first, *others = encounter.notes
    lone_text = not others and first.type == "other" and not first.date
    return {
        "id": review.encounter_id or review.id,
        **({"text": first.text} if lone_text else {"notes": encounter.notes}),
        "labels": review.claim,
        "rejected": codes_with("rejected", review.codes),
        "undecided": codes_with("undecided", review.codes),
        "setting": review.setting,
        "model_version": review.model_version,
        **_filled(
            icd_version=checks.icd_version,
            poa={line.code: line.poa for line in review.codes if line.poa},
            patient=encounter.patient,
            patient_id=review.patient_id,
            admitted=encounter.admitted,
            date=encounter.date,
            procedures=encounter.procedures,
            discharge_status=encounter.discharge_status,
        ),
    }


def _filled(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value}
