"""Findings as cards."""

import re
import uuid

from dxlens.api.predictions import Evidence, Prediction
from dxlens_services.gateway.protocols.cds_hooks.feedback import OVERRIDE_REASONS, card_uuid
from dxlens_services.gateway.protocols.fhir.conditions import (
    CANONICAL,
    DEMO_NOTICE,
    Json,
    cautions,
    condition,
)
from dxlens_services.gateway.protocols.fhir.documents import Skipped
from dxlens_services.gateway.protocols.fhir.findings import Finding

_SUMMARY_CHARACTERS = 139
_QUOTES = 3
_CONTEXT_CHARACTERS = 50
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_REASONS = [
    {"system": f"{CANONICAL}/CodeSystem/override-reason", "code": code, "display": display}
    for code, display in OVERRIDE_REASONS.items()
]


def code_card(finding: Finding, answer: Prediction) -> Json:
    code = finding.code
    name = code.code if code.title in ("", code.code) else f"{code.code} {code.title}"
    uncertain = code.assertion == "uncertain"
    action = {
        "type": "create",
        "description": f"Record {name} as an unconfirmed diagnosis of the encounter.",
        "resource": condition(finding, answer, {}),
    }
    return {
        "uuid": card_uuid(code.code),
        "summary": _summary(f"Suggested code{' (uncertain)' if uncertain else ''}: {name}"),
        "detail": _detail(finding, answer),
        "indicator": "info",
        "source": {
            "label": f"dxlens {'demo model' if answer.demo else 'model'} {answer.model_version}"
        },
        "suggestions": [
            {"label": f"Add {code.code}", "uuid": str(uuid.uuid4()), "actions": [action]}
        ],
        "selectionBehavior": "at-most-one",
        "overrideReasons": _REASONS,
    }


def unread_card(skipped: list[Skipped]) -> Json:
    """Without it, a short list of codes would pass for a complete one."""
    causes = dict.fromkeys(each.message for each in skipped)
    return {
        "summary": "Some of the notes were not coded",
        "detail": "\n".join(f"- {_escaped(cause)}" for cause in causes),
        "indicator": "info",
        "source": {"label": "dxlens"},
    }


def _summary(text: str) -> str:
    return text if len(text) <= _SUMMARY_CHARACTERS else text[: _SUMMARY_CHARACTERS - 1] + "…"


def _detail(finding: Finding, answer: Prediction) -> str:
    code = finding.code
    if code.probability is None:
        finder = "a coding rule" if code.basis == "rule" else "its wording"
        basis = f"Found by {finder}; no model scored it."
    else:
        basis = f"Probability {min(code.probability, 0.99):.0%}."
    mentions = [(source.text, each) for source, found in finding.support for each in found.evidence]
    quotes = [_quote(text, mention) for text, mention in mentions[:_QUOTES]]
    notices = cautions(code) + ([DEMO_NOTICE] if answer.demo else [])
    return "\n\n".join([basis, *quotes, *map(_escaped, notices)])


def _quote(text: str, mention: Evidence) -> str:
    start, end = max(0, mention.start - _CONTEXT_CHARACTERS), mention.end + _CONTEXT_CHARACTERS
    before, after = _escaped(text[start : mention.start]), _escaped(text[mention.end : end])
    opening, closing = "…" if start else "", "…" if end < len(text) else ""
    return f"> {opening}{before}**{_escaped(mention.text)}**{after}{closing}"


def _escaped(text: str) -> str:
    """One line, in which Markdown finds no link, image, tag or emphasis."""
    return _PUNCTUATION.sub(r"\\\g<0>", re.sub(r"\s+", " ", text))
