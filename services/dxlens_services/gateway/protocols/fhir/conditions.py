"""A suggested code as a FHIR Condition."""

from collections.abc import Mapping
from typing import Any

from dxlens.api.predictions import Code, Evidence, Prediction, Query
from dxlens_services.gateway.protocols.fhir.coder import Suggestion
from dxlens_services.gateway.protocols.fhir.sources import SourceText

Json = dict[str, Any]

# The names of our extensions and codes. They only identify; nothing is served there.
CANONICAL = "http://dxlens.internal/fhir"
DEMO_NOTICE = "From the demo model: not for clinical use."
DEMO_META = {
    "tag": [{"system": f"{CANONICAL}/CodeSystem/tag", "code": "demo", "display": DEMO_NOTICE}]
}
UNCERTAIN_NOTICE = "The note gives this diagnosis as uncertain."
INCOMPLETE_NOTICE = "Coded from an incomplete record: the notes that are missing could change it."
SYSTEMS = {
    "ICD-10-CM": "http://hl7.org/fhir/sid/icd-10-cm",
    "ICD-9-CM": "http://hl7.org/fhir/sid/icd-9-cm",
}


def concept(system: str, code: str) -> Json:
    """A concept from one of HL7's own code systems."""
    return {"coding": [{"system": f"http://terminology.hl7.org/CodeSystem/{system}", "code": code}]}


def extension(name: str, **value: Any) -> Json:
    return {"url": f"{CANONICAL}/StructureDefinition/{name}", **value}


def condition(suggestion: Suggestion, text_urls: Mapping[SourceText, str]) -> Json:
    """`text_urls` says where the caller finds each text that was converted."""
    code, _, encounter = suggestion
    answer, document = encounter.answer, encounter.document
    uncertain = code.assertion == "uncertain"
    resource: Json = {
        "resourceType": "Condition",
        "meta": DEMO_META if answer.demo else None,
        "extension": [*_scores(code, answer), *_place_on_claim(suggestion)],
        # Provisional is the kind of unconfirmed that FHIR has for a tentative diagnosis.
        "verificationStatus": concept(
            "condition-ver-status", "provisional" if uncertain else "unconfirmed"
        ),
        "category": [concept("condition-category", "encounter-diagnosis")],
        "code": _concept_of(code, answer),
        "subject": document.subject,
        "encounter": document.encounter,
        "evidence": [
            _evidence(encounter.source_of(mention), mention, text_urls) for mention in code.evidence
        ],
        "note": [{"text": text} for text in cautions(suggestion)],
    }
    return {name: value for name, value in resource.items() if value}


def cautions(suggestion: Suggestion) -> list[str]:
    code, _, encounter = suggestion
    return [
        *([UNCERTAIN_NOTICE] if code.assertion == "uncertain" else []),
        *(flag.message for flag in code.flags),
        *(question(query) for query in encounter.answer.queries if query.code == code.code),
        *([INCOMPLETE_NOTICE] if encounter.incomplete else []),
    ]


def question(query: Query) -> str:
    return f"Query for the clinician: {query.question} Options: {'; '.join(query.options)}."


def _place_on_claim(suggestion: Suggestion) -> list[Json]:
    code, rank, encounter = suggestion
    found = [
        extension("setting", valueCode=encounter.answer.setting),
        extension("rank", valuePositiveInt=rank),
        extension("principal", valueBoolean=code.principal),
    ]
    if code.poa:
        found.append(extension("present-on-admission", valueCode=code.poa))
    if code.severity:
        found.append(extension("severity", valueCode=code.severity))
    return found + [extension("hcc", valueCode=category) for category in code.hcc]


def _concept_of(code: Code, answer: Prediction) -> Json:
    if code.system not in SYSTEMS:
        return {"text": code.code}
    coding = {
        "system": SYSTEMS[code.system],
        "version": answer.code_set_version,
        "code": code.code,
        "display": code.title,
    }
    filled = {name: value for name, value in coding.items() if value}
    return {"coding": [filled], "text": code.title or code.code}


def _scores(code: Code, answer: Prediction) -> list[Json]:
    scores = [
        extension("model-version", valueString=answer.model_version),
        extension("basis", valueCode=code.basis),
        extension("assertion", valueCode=code.assertion),
    ]
    if code.probability is not None:
        scores.append(extension("probability", valueDecimal=round(code.probability, 4)))
    if code.billable is not None:
        scores.append(extension("billable", valueBoolean=code.billable))
    return scores


def _evidence(source: SourceText, mention: Evidence, text_urls: Mapping[SourceText, str]) -> Json:
    parts = [
        {"url": "element", "valueString": source.element},
        {"url": "start", "valueInteger": mention.start},
        {"url": "end", "valueInteger": mention.end},
        {"url": "assertion", "valueCode": mention.assertion},
    ]
    if text_url := text_urls.get(source):
        parts.append({"url": "text", "valueReference": {"reference": text_url}})
    return {
        "extension": [extension("mention", extension=parts)],
        "code": [{"text": mention.text}],
        "detail": [source.document.reference],
    }
