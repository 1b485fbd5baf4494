"""What /fhir/metadata says: one operation, defined in place."""

from datetime import UTC, datetime
from importlib.metadata import version

from dxlens_services.gateway.protocols.fhir.conditions import CANONICAL, Json

_PARAMETERS = [
    (
        "resource",
        "in",
        1,
        "Resource",
        "A DocumentReference, DiagnosticReport, Composition or Bundle.",
    ),
    (
        "setting",
        "in",
        0,
        "code",
        "inpatient or outpatient. Without it, the Encounter's class decides.",
    ),
    ("return", "out", 1, "Bundle", "A Condition for each code, in claim order, and a Provenance."),
]


def capability_statement() -> Json:
    operation = {
        "resourceType": "OperationDefinition",
        "id": "suggest-codes",
        "url": f"{CANONICAL}/OperationDefinition/suggest-codes",
        "name": "SuggestCodes",
        "status": "active",
        "kind": "operation",
        "description": "Suggests diagnosis codes for one patient's documents. Nothing is stored.",
        "affectsState": False,
        "code": "suggest-codes",
        "system": True,
        "type": False,
        "instance": False,
        "parameter": [
            {
                "name": name,
                "use": use,
                "min": least,
                "max": "1",
                "type": kind,
                "documentation": text,
            }
            for name, use, least, kind, text in _PARAMETERS
        ],
    }
    return {
        "resourceType": "CapabilityStatement",
        "contained": [operation],
        "status": "active",
        "date": datetime.now(UTC).date(),
        "kind": "instance",
        "software": {"name": "dxlens", "version": version("dxlens")},
        "implementation": {"description": "dxlens: explainable clinical coding"},
        "fhirVersion": "4.0.1",
        "format": ["json", "application/fhir+json"],
        "rest": [
            {
                "mode": "server",
                "operation": [{"name": "suggest-codes", "definition": "#suggest-codes"}],
            }
        ],
    }
