"""Counts what clinicians did with the cards. Nothing of a card is stored."""

import hashlib
import uuid
from collections.abc import Iterable
from typing import Annotated, Literal

import msgspec
from prometheus_client import Counter

from dxlens.api import limits
from dxlens_services.gateway.protocols.fhir.resources import Coding
from dxlens_services.gateway.protocols.json_requests import decode
from dxlens_services.gateway.protocols.json_size import check_values
from dxlens_services.runtime.stepped_counter import SteppedCounter

OVERRIDE_REASONS = {
    "not-supported": "The note does not support it",
    "other-code": "Another code fits better",
    "not-reportable": "It is not reportable for this encounter",
    "already-coded": "It is already coded",
}
_MARK_DIGITS = 12

FEEDBACK = Counter("dxlens_feedback", "Cards accepted or overridden.", ["code", "outcome"])
OVERRIDES = Counter("dxlens_override_reasons", "Why cards were overridden.", ["reason"])


class _Override(msgspec.Struct):
    reason: Coding | None = None


class _Feedback(msgspec.Struct, rename="camel"):
    """A clinician's `userComment` is free text about a patient, and is never read."""

    card: str
    outcome: Literal["accepted", "overridden"]
    override_reason: _Override | None = None


class _Request(msgspec.Struct):
    feedback: Annotated[list[_Feedback], msgspec.Meta(max_length=limits.MAX_BATCH_NOTES)]


def card_uuid(code: str) -> str:
    """Random, but for a digest of the code at its end: any replica can count the feedback."""
    return str(uuid.uuid4())[:-_MARK_DIGITS] + _mark(code)


class FeedbackCounter:
    """Labels are bounded: a code that the model does not score counts as `other`."""

    def __init__(self, model_codes: Iterable[str]) -> None:
        self._codes = {_mark(code): code for code in model_codes}
        self._outcomes = SteppedCounter(FEEDBACK)

    def count(self, body: bytes) -> None:
        check_values(body)
        outcomes = []
        for item in decode(body, _Request).feedback:
            code = self._codes.get(item.card[-_MARK_DIGITS:].lower(), "other")
            outcomes.append((code, item.outcome))
            if item.outcome == "overridden":
                OVERRIDES.labels(_reason(item.override_reason)).inc()
        self._outcomes.count(outcomes)


def _reason(override: _Override | None) -> str:
    if override is None or override.reason is None:
        return "none"
    return override.reason.code if override.reason.code in OVERRIDE_REASONS else "other"


def _mark(code: str) -> str:
    return hashlib.sha256(code.encode()).hexdigest()[:_MARK_DIGITS]
