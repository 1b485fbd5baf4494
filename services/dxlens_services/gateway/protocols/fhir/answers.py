"""The Bundle that answers $suggest-codes, and OperationOutcomes."""

import base64
import uuid
from datetime import UTC, datetime

from dxlens.api.predictions import Prediction
from dxlens.api.statuses import error_of
from dxlens.errors import DxlensError, InvalidInputError, PreconditionError
from dxlens_services.gateway.protocols.fhir.conditions import DEMO_META, Json, concept, condition
from dxlens_services.gateway.protocols.fhir.documents import Skipped
from dxlens_services.gateway.protocols.fhir.findings import Findings
from dxlens_services.gateway.protocols.fhir.sources import Source

_ISSUE_TYPES = {
    "invalid_input": "invalid",
    "unsupported_media": "not-supported",
    "too_large": "too-long",
    "not_found": "not-found",
    "conflict": "conflict",
    "precondition_failed": "not-found",
    "unauthenticated": "login",
    "forbidden": "forbidden",
    "overloaded": "throttled",
    "unavailable": "transient",
    "deadline_exceeded": "timeout",
}
_NO_CODE = {
    "severity": "information",
    "code": "informational",
    "diagnostics": "No code is suggested.",
}


def answer_bundle(coded: Findings, answer: Prediction) -> Json:
    quoted = (source for finding in coded.findings for source, _ in finding.support)
    text_urls = {source: _new_url() for source in quoted if source.converted}
    results = {_new_url(): condition(each, answer, text_urls) for each in coded.findings}
    issues = [issue(each.kind, each.message, "warning", each.place) for each in coded.skipped]
    if not results:
        # A Provenance needs a target, and "nothing found" is a result too.
        results, issues = {_new_url(): outcome([_NO_CODE, *issues])}, []

    now = datetime.now(UTC)
    entries = {**results, _new_url(): _provenance(list(results), coded.sources, answer, now)}
    entries |= {url: _binary(source) for source, url in text_urls.items()}
    if issues:
        entries[_new_url()] = outcome(issues)
    return {
        "resourceType": "Bundle",
        **({"meta": DEMO_META} if answer.demo else {}),
        "type": "collection",
        "timestamp": now,
        "entry": [{"fullUrl": url, "resource": resource} for url, resource in entries.items()],
    }


def outcome(issues: list[Json]) -> Json:
    return {"resourceType": "OperationOutcome", "issue": issues}


def issue(kind: str, message: str, severity: str = "error", place: str = "") -> Json:
    return {
        "severity": severity,
        "code": _ISSUE_TYPES.get(kind, "exception"),
        "diagnostics": message,
        **({"expression": [place]} if place else {}),
    }


def refusal(skipped: list[Skipped]) -> DxlensError:
    """Why nothing was coded. To a FHIR client, 412 would mean a version conflict."""
    place, message, kind = skipped[-1]
    kind = InvalidInputError.kind if kind == PreconditionError.kind else kind
    others = f" {len(skipped) - 1} more could not be coded either." if len(skipped) > 1 else ""
    return error_of(kind, f"{place}: {message}{others}")


def _provenance(urls: list[str], sources: list[Source], answer: Prediction, now: datetime) -> Json:
    model = "demo model" if answer.demo else "model"
    agent = {
        "type": concept("provenance-participant-type", "author"),
        "who": {
            "type": "Device",
            "identifier": {"system": "urn:dxlens:model-version", "value": answer.model_version},
            "display": f"dxlens {model} {answer.model_version}",
        },
    }
    documents = dict.fromkeys(source.document for source in sources)
    return {
        "resourceType": "Provenance",
        "target": [{"reference": url} for url in urls],
        "recorded": now,
        "agent": [agent],
        "entity": [{"role": "source", "what": document.reference} for document in documents],
    }


def _binary(source: Source) -> Json:
    return {
        "resourceType": "Binary",
        "contentType": "text/plain; charset=utf-8",
        "securityContext": source.document.reference,
        "data": base64.b64encode(source.text.encode()).decode(),
    }


def _new_url() -> str:
    return uuid.uuid4().urn
