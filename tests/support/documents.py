"""FHIR resources, attachments and CDS Hooks requests for tests."""

import base64
import io
import uuid

from pypdf import PdfWriter
from pypdf.generic import (
    ArrayObject,
    DecodedStreamObject,
    DictionaryObject,
    FloatObject,
    NameObject,
)

NOTE = "Assessment: Type 2 diabetes mellitus and essential hypertension. No fever."
SUGGEST = "/fhir/$suggest-codes"
DISCHARGE = "/cds-services/dxlens-encounter-discharge"


def attachment(content, content_type="text/plain"):
    data = content.encode() if isinstance(content, str) else content
    return {"contentType": content_type, "data": base64.b64encode(data).decode()}


def document(content=NOTE, content_type="text/plain", **fields):
    resource = {
        "resourceType": "DocumentReference",
        "id": "d1",
        "status": "current",
        "subject": {"reference": "Patient/p1"},
        "context": {"encounter": [{"reference": "Encounter/e1"}]},
        "content": [
            {
                "attachment": content
                if isinstance(content, dict)
                else attachment(content, content_type)
            }
        ],
    }
    return {name: value for name, value in (resource | fields).items() if value is not None}


def bundle(*resources):
    entries = [each if "resource" in each else {"resource": each} for each in resources]
    return {"resourceType": "Bundle", "type": "collection", "entry": entries}


def hook_request(notes, hook="encounter-discharge", **prefetch):
    return {
        "hook": hook,
        "hookInstance": str(uuid.uuid4()),
        "context": {"userId": "Practitioner/u1", "patientId": "p1", "encounterId": "e1"},
        "prefetch": {"notes": notes, **prefetch},
    }


def pdf(*pages, password=None, annotation=None):
    """Each page is its lines of text, or else a raw content stream."""
    writer = PdfWriter()
    font = {"Type": "/Font", "Subtype": "/Type1", "BaseFont": "/Helvetica"}
    for content in pages:
        if isinstance(content, str):
            lines = " ".join(f"({line}) '" for line in content.splitlines())
            content = f"BT /F1 9 Tf 11 TL 40 760 Td {lines} ET".encode()
        stream = DecodedStreamObject()
        stream.set_data(content)
        page = writer.add_blank_page(612, 792)
        page[NameObject("/Resources")] = as_pdf({"Font": {"F1": font}})
        page[NameObject("/Contents")] = writer._add_object(stream.flate_encode())
    if annotation:
        writer.add_annotation(0, annotation)
    if password:
        writer.encrypt(password)
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()


def as_pdf(value):
    match value:
        case dict():
            return DictionaryObject({NameObject(f"/{key}"): as_pdf(value[key]) for key in value})
        case list():
            return ArrayObject(map(as_pdf, value))
        case str():
            return NameObject(value)
        case int() | float():
            return FloatObject(value)
    return value
