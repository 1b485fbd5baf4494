"""FHIR R4: documents in, Conditions out."""
