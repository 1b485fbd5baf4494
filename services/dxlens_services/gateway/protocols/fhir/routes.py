"""POST /fhir/$suggest-codes and GET /fhir/metadata."""

from typing import cast

import msgspec
from starlette.responses import Response

from dxlens.api.notes import SETTINGS, Setting
from dxlens.errors import DxlensError, InvalidInputError, NotFoundError, UnsupportedMediaError
from dxlens_services.gateway.protocols.fhir import answers
from dxlens_services.gateway.protocols.fhir import resources as r4
from dxlens_services.gateway.protocols.fhir.capabilities import capability_statement
from dxlens_services.gateway.protocols.fhir.coder import CodedRecord, DocumentCoder
from dxlens_services.gateway.protocols.fhir.documents import DOCUMENT_KINDS
from dxlens_services.gateway.protocols.fhir.encounters import SettingChoice
from dxlens_services.gateway.protocols.fhir.record import (
    PatientRecord,
    entries_of,
    failure_in,
    other_pages_of,
)
from dxlens_services.gateway.protocols.json_requests import decode
from dxlens_services.gateway.protocols.json_size import check_values
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.http import Request, Route
from dxlens_services.runtime.offloading import runner_for

FHIR_JSON = "application/fhir+json"


def fhir_routes(coder: DocumentCoder) -> list[Route]:
    capabilities = msgspec.json.encode(capability_statement())

    async def metadata(request: Request, call: Call) -> Response:
        return Response(capabilities, media_type=FHIR_JSON)

    async def suggest_codes(request: Request, call: Call) -> Response:
        call.principal.require("predict")
        if "xml" in call.headers.get("content-type", ""):
            raise UnsupportedMediaError(f"Send {FHIR_JSON}: XML is not read.")
        body = await request.body()
        record, setting = await runner_for(len(body))(
            _read, body, request.query_params.get("setting")
        )
        coded = await coder.code(call, record, SettingChoice(setting))
        if not coded.encounters:
            raise answers.refusal(coded.skipped)
        content = await runner_for(coded.characters)(_write, coded)
        return Response(content, media_type=FHIR_JSON)

    async def unknown(request: Request, call: Call) -> Response:
        raise NotFoundError(
            "This server has only POST /fhir/$suggest-codes and GET /fhir/metadata."
        )

    found = [
        Route("GET", "/fhir/metadata", "FhirMetadata", metadata, public=True),
        Route("POST", "/fhir/$suggest-codes", "SuggestCodes", suggest_codes),
        *(Route(verb, "/fhir{rest:path}", "unknown", unknown, True) for verb in ("GET", "POST")),
    ]
    return [route._replace(render_error=_render_error) for route in found]


def _read(body: bytes, setting: str | None) -> tuple[PatientRecord, Setting | None]:
    check_values(body)
    json = msgspec.Raw(body)
    if decode(json, r4.Resource).resource_type == "Parameters":
        parameters = decode(json, r4.Parameters).parameter
        if any(each.is_modified for each in parameters):
            raise InvalidInputError(f"A parameter {r4.MODIFIED}.")
        resources = [each.resource for each in parameters if len(each.resource)]
        if len(resources) != 1:
            raise InvalidInputError("The Parameters must hold one resource.")
        json = resources[0]
        named = (
            each.value_code or each.value_string for each in parameters if each.name == "setting"
        )
        setting = next(named, setting)
    if setting not in (None, *SETTINGS):
        raise InvalidInputError("setting must be inpatient or outpatient.")
    entries = list(entries_of(json))
    record = PatientRecord(entries, (other_pages_of(json), failure_in(json, entries)))
    if not any(entry.kind in DOCUMENT_KINDS for entry in record.entries):
        raise InvalidInputError(
            f"The request holds no {', '.join(DOCUMENT_KINDS[:-1])} or {DOCUMENT_KINDS[-1]}."
        )
    return record, cast(Setting | None, setting)


def _write(coded: CodedRecord) -> bytes:
    return msgspec.json.encode(answers.answer_bundle(coded))


def _render_error(error: DxlensError) -> tuple[bytes, str]:
    return msgspec.json.encode(answers.outcome([answers.issue(error.kind, str(error))])), FHIR_JSON
