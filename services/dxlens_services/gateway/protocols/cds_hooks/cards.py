"""Suggested codes and notices as cards."""

import re
import uuid

from dxlens.api.predictions import Code, Evidence
from dxlens_services.gateway.protocols.cds_hooks.feedback import OVERRIDE_REASONS, card_uuid
from dxlens_services.gateway.protocols.fhir.coder import Suggestion
from dxlens_services.gateway.protocols.fhir.conditions import (
    CANONICAL,
    DEMO_NOTICE,
    Json,
    cautions,
    condition,
)
from dxlens_services.gateway.protocols.fhir.record import Notice

_SUMMARY_CHARACTERS = 139
_QUOTES = 3
_CONTEXT_CHARACTERS = 50
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_POA_WORDS = {
    "Y": "Present on admission.",
    "N": "Not present on admission.",
    "U": "The record does not say whether it was present on admission.",
    "W": "Whether it was present on admission cannot be determined.",
}
_REASONS = [
    {"system": f"{CANONICAL}/CodeSystem/override-reason", "code": code, "display": display}
    for code, display in OVERRIDE_REASONS.items()
]


def code_card(suggestion: Suggestion) -> Json:
    code, answer = suggestion.code, suggestion.encounter.answer
    name = code.code if code.title in ("", code.code) else f"{code.code} {code.title}"
    uncertain = code.assertion == "uncertain"
    action = {
        "type": "create",
        "description": f"Record {name} as an unconfirmed diagnosis of the encounter.",
        "resource": condition(suggestion, {}),
    }
    return {
        "uuid": card_uuid(code.code),
        "summary": _summary(f"Suggested code{' (uncertain)' if uncertain else ''}: {name}"),
        "detail": _detail(suggestion),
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


def notice_card(summary: str, notices: list[Notice]) -> Json:
    causes = dict.fromkeys(each.message for each in notices)
    return {
        "summary": summary,
        "detail": "\n".join(f"- {_escaped(cause)}" for cause in causes),
        "indicator": "warning",
        "source": {"label": "dxlens"},
    }


def _summary(text: str) -> str:
    return text if len(text) <= _SUMMARY_CHARACTERS else text[: _SUMMARY_CHARACTERS - 1] + "…"


def _detail(suggestion: Suggestion) -> str:
    code, _, encounter = suggestion
    answer = encounter.answer
    quotes = [_quote(encounter.source_of(each).text, each) for each in code.evidence[:_QUOTES]]
    notices = cautions(suggestion) + ([DEMO_NOTICE] if answer.demo else [])
    return "\n\n".join([_standing(code, answer.setting), *quotes, *map(_escaped, notices)])


def _standing(code: Code, setting: str) -> str:
    if code.probability is None:
        finder = "a coding rule" if code.basis == "rule" else "its wording"
        basis = f"Found by {finder}; no model scored it."
    else:
        basis = f"Probability {min(code.probability, 0.99):.0%}."
    first = "Principal diagnosis." if setting == "inpatient" else "First-listed diagnosis."
    place = [first if code.principal else "", _POA_WORDS.get(code.poa or "", "")]
    return " ".join(filter(None, [basis, *place, f"Coded as {setting}."]))


def _quote(text: str, mention: Evidence) -> str:
    start, end = max(0, mention.start - _CONTEXT_CHARACTERS), mention.end + _CONTEXT_CHARACTERS
    before, after = _escaped(text[start : mention.start]), _escaped(text[mention.end : end])
    opening, closing = "…" if start else "", "…" if end < len(text) else ""
    return f"> {opening}{before}**{_escaped(mention.text)}**{after}{closing}"


def _escaped(text: str) -> str:
    """One line, in which Markdown finds no link, image, tag or emphasis."""
    return _PUNCTUATION.sub(r"\\\g<0>", re.sub(r"\s+", " ", text))
