"""/openapi.json: the /v1 routes, with schemas generated from the API's types."""

from importlib.metadata import version
from typing import Any, NamedTuple

import msgspec
from starlette.responses import Response

from dxlens.api import limits
from dxlens.api.codes import CodePage, CodeQuery
from dxlens.api.explanations import Explanation, ExplanationRequest
from dxlens.api.knowledge import PatternPage, PatternQuery
from dxlens.api.model import ModelInfo
from dxlens.api.notes import Note
from dxlens.api.predictions import NoteError, Prediction, Problem
from dxlens.api.statuses import STATUSES
from dxlens.explain.options import MAX_SAMPLES, MAX_STEPS
from dxlens.models.pdd.knowledge import MAX_FILTER_CHARACTERS, MAX_PAGE_PATTERNS
from dxlens.terminology.search import MAX_PAGE_CODES, MAX_QUERY_CHARACTERS
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.http import JSON, Request, Route

Json = dict[str, Any]

_DESCRIPTION = (
    "Ranked ICD codes for a clinical note, each with its evidence. The other protocols describe "
    "themselves: FHIR at /fhir/metadata, CDS Hooks at /cds-services, and the Open Inference "
    "Protocol at /v2/models/dxlens."
)
_TEXT = "Assessment: Type 2 diabetes mellitus and essential hypertension. No fever."
_SPACE = r"\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_SHORT = {"maxLength": limits.MAX_ID_CHARACTERS}
_FILTER = {"maxLength": MAX_FILTER_CHARACTERS}
_NOTE_RULES: dict[str, Json] = {
    "text": {
        "description": f"Not blank. Over {limits.MAX_NOTE_CHARACTERS:,} characters gets 413.",
        "minLength": 1,
        "pattern": rf"^[{_SPACE}]*[^\x00{_SPACE}][^\x00]*$",
    },
    "id": {"description": "Given back, and written to the audit log.", **_SHORT},
    "setting": {"description": "Uncertain diagnoses are coded for inpatients only."},
    "all_mentions": {"description": "Count negated and other mentions; skip the coding rules."},
}
# The core checks these itself, so that every protocol gives the same message.
_RULES: dict[str, dict[str, Json]] = {
    "Note": {**_NOTE_RULES, "top_k": {"minimum": 0, "maximum": limits.MAX_TOP_K}},
    "ExplanationRequest": {
        **_NOTE_RULES,
        "code": _SHORT,
        "methods": {"minItems": 1},
        "seed": {"minimum": 0, "maximum": 2**63 - 1},
        "steps": {"minimum": 2, "maximum": MAX_STEPS},
        "samples": {"minimum": 1, "maximum": MAX_SAMPLES},
        "idempotency_key": {
            "description": "A retry with the same key gives the same job.",
            **_SHORT,
        },
    },
    "CodeQuery": {
        "q": {"examples": ["heart failure"], "maxLength": MAX_QUERY_CHARACTERS},
        "limit": {"minimum": 0, "maximum": MAX_PAGE_CODES},
    },
    "PatternQuery": {
        "q": {"examples": ["diabetes"], **_FILTER},
        "code": _FILTER,
        "unit": {"pattern": r"^([0-9]+(\.[0-9]+){0,2})?$", **_FILTER},
        "limit": {"minimum": 0, "maximum": MAX_PAGE_PATTERNS},
        "offset": {"minimum": 0},
        "records": {"description": "Needs the records scope."},
    },
}


class Batch(msgspec.Struct, forbid_unknown_fields=True):
    """An item that is not a valid note gets an error in its place, and the rest go on."""

    notes: list[Note]


class BatchResults(msgspec.Struct):
    """One result a note, in order."""

    results: list[Any]


class Failure(msgspec.Struct):
    error: Problem


class _Operation(NamedTuple):
    summary: str
    answer: type | None
    body: type | None = None
    example: Json | None = None
    status: int = 200


_OPERATIONS = {
    "Predict": _Operation("Code a note", Prediction, Note, {"text": _TEXT, "id": "n1", "top_k": 3}),
    "PredictBatch": _Operation(
        "Code many notes", BatchResults, Batch, {"notes": [{"text": _TEXT}, {"text": "Asthma."}]}
    ),
    "CreateExplanation": _Operation(
        "Start a job that explains a code", Explanation, ExplanationRequest, {"text": _TEXT}, 202
    ),
    "GetExplanation": _Operation("Read a job, or wait for it", Explanation),
    "CancelExplanation": _Operation("Cancel a job", Explanation),
    "DeleteExplanation": _Operation("Delete a job", None, status=204),
    "GetModel": _Operation("Describe the model", ModelInfo),
    "ListPatterns": _Operation("Search the knowledge base", PatternPage),
    "SearchCodes": _Operation("Search the code set", CodePage),
}


def openapi_route(routes: list[Route], *, secured: bool) -> Route:
    content = msgspec.json.encode(describe(routes, secured=secured))

    async def serve(request: Request, call: Call) -> Response:
        return Response(content, media_type=JSON)

    return Route("GET", "/openapi.json", "OpenApi", serve, public=True)


def describe(routes: list[Route], *, secured: bool) -> Json:
    schemas = _schemas()
    wait = {"type": "number", "minimum": 0, "description": "Seconds to wait for a final state."}
    queries = {
        "ListPatterns": schemas.pop("PatternQuery")["properties"],
        "SearchCodes": schemas.pop("CodeQuery")["properties"],
        "GetExplanation": {"wait": wait},
    }
    paths: dict[str, Json] = {}
    for route in routes:
        operation = _operation(route, queries.get(route.name, {}))
        paths.setdefault(route.path, {})[route.method.lower()] = operation
    bearer = {"type": "http", "scheme": "bearer", "description": "An API key or a JWT."}
    return {
        "openapi": "3.1.0",
        "info": {"title": "dxlens", "version": version("dxlens"), "description": _DESCRIPTION},
        "security": [{"bearer": []}] if secured else [],
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"bearer": bearer}},
    }


def _schemas() -> Json:
    kinds = [kind for each in _OPERATIONS.values() for kind in (each.body, each.answer) if kind]
    _, schemas = msgspec.json.schema_components(
        [*kinds, NoteError, Failure, PatternQuery, CodeQuery],
        ref_template="#/components/schemas/{name}",
    )
    for name, fields in _RULES.items():
        for field, rules in fields.items():
            schemas[name]["properties"][field] |= rules
    for request in (schemas["Note"], schemas["ExplanationRequest"]):
        for field in request["properties"].keys() - request["required"]:
            request["properties"][field] = _or_null(request["properties"][field])
    notes = {
        "items": {"anyOf": [_ref(Note), {}]},
        "description": f"Over {limits.MAX_BATCH_NOTES:,} gets 413.",
    }
    schemas["Batch"]["properties"]["notes"] |= notes
    results = {"items": {"oneOf": [_ref(Prediction), _ref(NoteError)]}}
    schemas["BatchResults"]["properties"]["results"] |= results
    return schemas


def _or_null(schema: Json) -> Json:
    about: Json = {key: schema.pop(key) for key in ("description", "default") if key in schema}
    return {"anyOf": [schema, {"type": "null", "description": "The default."}], **about}


def _operation(route: Route, query: Json) -> Json:
    about = _OPERATIONS[route.name]
    parameters = [{"name": name, "in": "query", "schema": rules} for name, rules in query.items()]
    if "{id}" in route.path:
        schema = {"type": "string", "pattern": "^[0-9a-f]+$"}
        parameters.append({"name": "id", "in": "path", "required": True, "schema": schema})
    success: Json = {"description": "Success.", **(_content(about.answer) if about.answer else {})}
    operation = {
        "operationId": route.name,
        "summary": about.summary,
        "parameters": parameters,
        "responses": {str(about.status): success, **_failures()},
    }
    if about.body:
        operation["requestBody"] = {"required": True, **_content(about.body, example=about.example)}
    return operation


def _failures() -> Json:
    kinds: dict[int, list[str]] = {}
    for error, status in STATUSES.items():
        kinds.setdefault(status.http, []).append(error.kind)
    return {
        str(status): {"description": ", ".join(names), **_content(Failure)}
        for status, names in kinds.items()
    }


def _content(kind: type, **more: Any) -> Json:
    return {"content": {JSON: {"schema": _ref(kind), **more}}}


def _ref(kind: type) -> Json:
    return {"$ref": f"#/components/schemas/{kind.__name__}"}
