"""/openapi.json: the /v1 routes, with schemas generated from the API's types."""

from importlib.metadata import version
from typing import Any

import msgspec
from starlette.responses import Response

from dxlens.api import facts, limits
from dxlens.api.claims import CheckedClaim, ClaimRequest
from dxlens.api.codes import CodePage, CodeQuery
from dxlens.api.documents import DocumentList
from dxlens.api.encounters import EncounterRequest
from dxlens.api.explanations import Explanation, ExplanationRequest
from dxlens.api.knowledge import PatternPage, PatternQuery
from dxlens.api.model import ModelInfo
from dxlens.api.notes import Note
from dxlens.api.predictions import NoteError, Prediction, Problem
from dxlens.api.statuses import STATUSES
from dxlens.coding.search import MAX_PAGE_CODES, MAX_QUERY_CHARACTERS
from dxlens.explain.options import MAX_SAMPLES, MAX_STEPS
from dxlens.models.pdd.knowledge import MAX_FILTER_CHARACTERS, MAX_PAGE_PATTERNS
from dxlens_services.gateway.protocols.http.operation import Operation
from dxlens_services.gateway.reviews.operations import REVIEW_OPERATIONS
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.http import JSON, Request, Route

Json = dict[str, Any]

_DESCRIPTION = (
    "Ranked ICD codes for a note or an encounter, each with its evidence. The other protocols "
    "describe themselves: FHIR at /fhir/metadata, CDS Hooks at /cds-services, and the Open "
    "Inference Protocol at /v2/models/dxlens."
)
_TEXT = "Assessment: Type 2 diabetes mellitus and essential hypertension. No fever."
_SPACE = r"\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_NULL = {"type": "null"}
_FILE = {"schema": {"type": "string", "format": "binary"}}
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
_DATE = {"format": "date", "pattern": f"^{facts.DATE_PATTERN}$"}
_DIAGNOSIS = {"type": "string", "pattern": rf"^\s*({facts.DIAGNOSIS_PATTERN})\s*$"}
_CLAIM_SIZE = {"description": f"Over {limits.MAX_CLAIM_CODES:,} gets 413."}
_FACT_RULES: dict[str, Json] = {
    "id": _NOTE_RULES["id"],
    "setting": _NOTE_RULES["setting"],
    "date": {"description": "Of discharge or service; picks the code set. Default today.", **_DATE},
}
_OPTION_RULES: dict[str, Json] = {
    "top_k": {"minimum": 0, "maximum": limits.MAX_TOP_K},
    "all_mentions": _NOTE_RULES["all_mentions"],
    "billed": {"items": _DIAGNOSIS, "description": "Codes to audit against the record."},
    "min_probability": {"minimum": 0, "maximum": 1},
}
_STAY_RULES: dict[str, Json] = {
    "admitted": {"description": "Not after `date`.", **_DATE},
    "procedures": {
        "items": {"type": "string", "pattern": rf"^\s*{facts.PROCEDURE_PATTERN}\s*$"},
        "description": "ICD-10-PCS codes, for the DRG.",
    },
    "discharge_status": {
        "enum": facts.DISCHARGE_STATUSES,
        "description": "UB-04. Default 1, home.",
    },
}
# The core checks these itself, so that every protocol gives the same message.
_RULES: dict[str, dict[str, Json]] = {
    "Note": {**_NOTE_RULES, **_FACT_RULES, **_OPTION_RULES},
    "Patient": {"age": {"minimum": 0, "maximum": facts.MAX_AGE}, "birth_date": _DATE, "id": _SHORT},
    "EncounterNote": {
        "text": _NOTE_RULES["text"],
        "id": {"description": "Unique. Evidence names its note by it.", **_SHORT},
        "date": _DATE,
        "patient_id": _SHORT,
    },
    "EncounterRequest": {"notes": {"minItems": 1}, **_FACT_RULES, **_OPTION_RULES, **_STAY_RULES},
    "ClaimCode": {"code": _DIAGNOSIS},
    "ClaimRequest": {
        "codes": {
            "items": {"anyOf": [_DIAGNOSIS, {"$ref": "#/components/schemas/ClaimCode"}]},
            **_CLAIM_SIZE,
        },
        **_FACT_RULES,
        **_STAY_RULES,
    },
    "ExplanationRequest": {
        **_NOTE_RULES,
        "text": {"description": "The note. Leave it out where there is an encounter."},
        "date": _DATE,
        "min_probability": _OPTION_RULES["min_probability"],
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
    "Poll": {"wait": {"minimum": 0, "description": "Seconds to wait for a final state."}},
    "CodeQuery": {
        "q": {"examples": ["heart failure"], "maxLength": MAX_QUERY_CHARACTERS},
        "limit": {"minimum": 0, "maximum": MAX_PAGE_CODES},
        "offset": {"minimum": 0},
        "date": _DATE,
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


class Poll(msgspec.Struct):
    wait: float = 0


class Upload(msgspec.Struct):
    filename: str = ""


_OPERATIONS = {
    **REVIEW_OPERATIONS,
    "Predict": Operation("Code a note", Prediction, Note, {"text": _TEXT, "id": "n1", "top_k": 3}),
    "PredictBatch": Operation(
        "Code many notes", BatchResults, Batch, {"notes": [{"text": _TEXT}, {"text": "Asthma."}]}
    ),
    "PredictEncounter": Operation(
        "Code all the notes of a stay or visit as one claim",
        Prediction,
        EncounterRequest,
        {
            "patient": {"age": 71, "sex": "female"},
            "notes": [
                {"id": "n1", "type": "admission", "text": "Hypertension. Possible pneumonia."},
                {"id": "n2", "type": "discharge", "text": "CKD stage 4. Pneumonia ruled out."},
            ],
        },
    ),
    "CheckClaim": Operation(
        "Run the edits and the grouper on a list of codes",
        CheckedClaim,
        ClaimRequest,
        {"codes": ["A41.9", {"code": "J96.01", "poa": "N"}], "patient": {"age": 71}},
    ),
    "CreateExplanation": Operation(
        "Start a job that explains a code", Explanation, ExplanationRequest, {"text": _TEXT}, 202
    ),
    "GetExplanation": Operation("Read a job, or wait for it", Explanation, query=Poll),
    "CancelExplanation": Operation("Cancel a job", Explanation),
    "DeleteExplanation": Operation("Delete a job", None, status=204),
    "GetModel": Operation("Describe the model", ModelInfo),
    "ListPatterns": Operation("Search the knowledge base", PatternPage, query=PatternQuery),
    "SearchCodes": Operation("Search the code set", CodePage, query=CodeQuery),
    "ReadDocument": Operation("Get the text of a file", DocumentList, query=Upload, upload=True),
}


def openapi_route(routes: list[Route], *, secured: bool) -> Route:
    content = msgspec.json.encode(describe(routes, secured=secured))

    async def serve(request: Request, call: Call) -> Response:
        return Response(content, media_type=JSON)

    return Route("GET", "/openapi.json", "OpenApi", serve, public=True)


def describe(routes: list[Route], *, secured: bool) -> Json:
    schemas = _schemas()
    kinds = {each.query for each in _OPERATIONS.values() if each.query}
    queries: dict[type | None, Json] = {kind: schemas.pop(kind.__name__) for kind in kinds}
    paths: dict[str, Json] = {}
    for route in routes:
        operation = _operation(route, queries.get(_OPERATIONS[route.name].query, {}))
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
    kinds = [kind for op in _OPERATIONS.values() for kind in (op.body, op.answer, op.query) if kind]
    _, schemas = msgspec.json.schema_components(
        [*kinds, NoteError, Failure],
        ref_template="#/components/schemas/{name}",
    )
    for name, fields in _RULES.items():
        for field, rules in fields.items():
            _constrain(schemas[name]["properties"][field], rules)
    queries = {each.query.__name__ for each in _OPERATIONS.values() if each.query}
    for request in (schemas[name] for name in _RULES if name not in queries):
        for field in request["properties"].keys() - request["required"]:
            request["properties"][field] = _or_null(request["properties"][field])
    schemas["ExplanationRequest"]["oneOf"] = [
        {
            "required": ["text"],
            "properties": {"text": {"type": "string", **_NOTE_RULES["text"]}, "encounter": _NULL},
        },
        {
            "required": ["encounter"],
            "properties": {"encounter": {"type": "object"}, "text": {"enum": ["", None]}},
        },
    ]
    notes = {
        "items": {"anyOf": [_ref(Note), {}]},
        "description": f"Over {limits.MAX_BATCH_NOTES:,} gets 413.",
    }
    schemas["Batch"]["properties"]["notes"] |= notes
    results = {"items": {"oneOf": [_ref(Prediction), _ref(NoteError)]}}
    schemas["BatchResults"]["properties"]["results"] |= results
    return schemas


def _constrain(schema: Json, rules: Json) -> None:
    """The rules of a nullable field are for its other type."""
    typed = next((each for each in schema.get("anyOf", ()) if each != _NULL), schema)
    for key, value in rules.items():
        (schema if key == "description" else typed)[key] = value


def _or_null(schema: Json) -> Json:
    if _NULL in schema.get("anyOf", ()):
        return schema
    about: Json = {key: schema.pop(key) for key in ("description", "default") if key in schema}
    return {"anyOf": [schema, {"type": "null", "description": "The default."}], **about}


def _operation(route: Route, query: Json) -> Json:
    about = _OPERATIONS[route.name]
    parameters = [
        {"name": name, "in": "query", "required": name in query["required"], "schema": rules}
        for name, rules in query.get("properties", {}).items()
    ]
    if "{id}" in route.path:
        schema = {"type": "string", "pattern": "^[0-9a-f]+$"}
        parameters.append({"name": "id", "in": "path", "required": True, "schema": schema})
    success: Json = {"description": "Success.", **(_content(about.answer) if about.answer else {})}
    if about.media:
        success["content"] = dict.fromkeys(about.media, _FILE)
    operation = {
        "operationId": route.name,
        "summary": about.summary,
        "parameters": parameters,
        "responses": {str(about.status): success, **_failures()},
    }
    if about.body:
        operation["requestBody"] = {"required": True, **_content(about.body, example=about.example)}
    if about.upload:
        operation["requestBody"] = {"required": True, "content": {"*/*": _FILE}}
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
