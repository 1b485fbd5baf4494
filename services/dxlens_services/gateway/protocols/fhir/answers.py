"""The Bundle that answers $suggest-codes, and OperationOutcomes."""

import base64
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime

from dxlens.api.statuses import error_of
from dxlens.errors import DxlensError, InvalidInputError, PreconditionError
from dxlens_services.gateway.protocols.fhir.coder import CodedRecord
from dxlens_services.gateway.protocols.fhir.conditions import (
    DEMO_META,
    Json,
    concept,
    condition,
    extension,
    question,
)
from dxlens_services.gateway.protocols.fhir.record import Notice
from dxlens_services.gateway.protocols.fhir.sources import SourceText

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
    "incomplete": "incomplete",
    "unknown_code": "code-invalid",
}


def answer_bundle(coded: CodedRecord) -> Json:
    suggestions, answer = list(coded.suggestions()), coded.encounters[0].answer
    quoted = (each.encounter.source_of(m) for each in suggestions for m in each.code.evidence)
    text_urls = {source: _new_url() for source in dict.fromkeys(quoted) if source.converted}
    results = {_new_url(): condition(each, text_urls) for each in suggestions}
    notices = (*coded.skipped, *coded.warnings)
    issues = [issue(each.kind, each.message, "warning", each.place) for each in notices]
    issues += _other_queries(coded)
    if not results:
        # A Provenance needs a target, and "nothing found" is a result too.
        results, issues = (
            {_new_url(): outcome([_information("No code is suggested."), *issues])},
            [],
        )

    now = datetime.now(UTC)
    entries = {**results, _new_url(): _provenance(list(results), coded, now)}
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


def refusal(skipped: list[Notice]) -> DxlensError:
    """Why nothing was coded. To a FHIR client, 412 would mean a version conflict."""
    place, message, kind = skipped[-1]
    kind = InvalidInputError.kind if kind == PreconditionError.kind else kind
    others = f" {len(skipped) - 1} more could not be coded either." if len(skipped) > 1 else ""
    return error_of(kind, f"{place}: {message}{others}")


def _information(message: str) -> Json:
    return {"severity": "information", "code": "informational", "diagnostics": message}


def _other_queries(coded: CodedRecord) -> Iterator[Json]:
    """A query about a suggested code is in its Condition. These have none."""
    for encounter in coded.encounters:
        suggested = {code.code for code in encounter.answer.codes if code.suggested}
        for query in encounter.answer.queries:
            if query.code not in suggested:
                yield _information(question(query))


def _provenance(urls: list[str], coded: CodedRecord, now: datetime) -> Json:
    answer = coded.encounters[0].answer
    model = "demo model" if answer.demo else "model"
    agent = {
        "type": concept("provenance-participant-type", "author"),
        "who": {
            "type": "Device",
            "identifier": {"system": "urn:dxlens:model-version", "value": answer.model_version},
            "display": f"dxlens {model} {answer.model_version}",
        },
    }
    documents = dict.fromkeys(source.document for source in coded.sources)
    return {
        "resourceType": "Provenance",
        "extension": [extension("setting", valueCode=setting) for setting in coded.settings],
        "target": [{"reference": url} for url in urls],
        "recorded": now,
        "agent": [agent],
        "entity": [{"role": "source", "what": document.reference} for document in documents],
    }


def _binary(source: SourceText) -> Json:
    return {
        "resourceType": "Binary",
        "contentType": "text/plain; charset=utf-8",
        "securityContext": source.document.reference,
        "data": base64.b64encode(source.text.encode()).decode(),
    }


def _new_url() -> str:
    return uuid.uuid4().urn
