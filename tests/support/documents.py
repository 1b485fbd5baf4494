"""FHIR resources, attachments and CDS Hooks requests for tests."""

import base64
import io
import uuid

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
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


def segment(name, **fields):
    """`segment("PID", f8="F")` fills PID-8."""
    values = {int(key[1:]): value for key, value in fields.items()}
    return "|".join([name, *(str(values.get(n, "")) for n in range(1, max(values) + 1))])


def obx(value, kind="TX", label="1^Note", status="F", **fields):
    return segment("OBX", f2=kind, f3=label, f5=value, f11=status, **fields)


def hl7(*segments, kind="MDM^T02", patient="p1", document="d1", **txa):
    """A woman of 71, in hospital from 2026-11-03 to 2026-11-07."""
    header = [
        f"MSH|^~\\&|EHR|H|DX|H|202611071200||{kind}|m1|P|2.5.1",
        segment("PID", f1=1, f3=f"{patient}^^^H^MR", f5="Doe^Ann", f7="19550302", f8="F"),
        segment("PV1", f1=1, f2="I", f44="202611030800", f45="202611071100-0500"),
    ]
    if kind.startswith("MDM"):
        header.append(segment("TXA", f1=1, f2="DS", f4="20261107", f12=document, **txa))
    return "\r".join([*header, *segments, ""]).encode()


def ccda(*sections, body=None):
    """Each section is a title and its narrative. A man of 64, seen in clinic on 2026-11-07."""
    parts = "".join(
        f"<component><section><title>{title}</title><text>{text}</text>"
        '<entry><act><code displayName="Cholera"/><text>Cholera</text></act></entry>'
        "</section></component>"
        for title, text in sections
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?><ClinicalDocument xmlns="urn:hl7-org:v3">'
        '<id extension="c1"/><code code="11506-3"/><effectiveTime value="202611071530-0500"/>'
        '<recordTarget><patientRole><id extension="p2"/><addr><state>MI</state></addr><patient>'
        '<administrativeGenderCode code="M"/><birthTime value="19611108"/></patient></patientRole>'
        '</recordTarget><componentOf><encompassingEncounter><code code="AMB"/>'
        "</encompassingEncounter></componentOf>"
        f"<component>{body or f'<structuredBody>{parts}</structuredBody>'}</component>"
        "</ClinicalDocument>"
    ).encode()


def word(*paragraphs):
    """A DOCX file. A paragraph is its text, or else raw WordprocessingML."""
    file = docx.Document()
    file.styles.add_style("Gone", WD_STYLE_TYPE.CHARACTER).font.strike = True
    for content in paragraphs:
        if content.startswith("<w:"):
            (element,) = parse_xml(f"<w:body {nsdecls('w')}>{content}</w:body>")
            file.element.body.insert(-1, element)
        else:
            file.add_paragraph(content)
    file.save(stream := io.BytesIO())
    return stream.getvalue()
