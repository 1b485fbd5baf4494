import base64
import zlib

import pytest

from dxlens.api.facts import Patient
from dxlens.documents.formats import as_one, read_documents
from dxlens.errors import DxlensError
from tests.support.documents import ccda, pdf

ASTHMA = ("Assessment", "Asthma")


def read(data):
    return as_one(read_documents(data))


def table(header, *rows):
    body = "".join("<tr>" + "".join(f"<td>{c}</td>" for c in row) + "</tr>" for row in rows)
    head = "".join(f"<th>{name}</th>" for name in header)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def test_the_header_gives_the_patient_and_only_the_narrative_is_text():
    found = read(ccda(ASTHMA))
    assert (found.text, found.type, found.date) == (
        "Assessment:\n\nAsthma",
        "progress",
        "2026-11-07",
    )
    assert (found.patient, found.setting) == (Patient(64, "male"), "outpatient")


@pytest.mark.parametrize(
    "section",
    [
        ("Family History", table(["Diagnosis", "Age"], ["Stroke", "57"], ["Gout", "60"])),
        ("Family History", table(["Problem", "Relative"], ["Gout", "Father"], ["Stroke", ""])),
        ("Family History", "<paragraph>Father</paragraph>" + table(["A", "B"], ["Gout", "6"])),
        ("Allergies", table(["Substance", "Reaction"], ["Codeine", "Nausea"], ["Egg", "Hives"])),
        ("Review of systems", table(["Symptom", "Present"], ["Fever", "No"], ["Cough", "Denies"])),
        ("Review of systems", table(["Fever", "Cough"], ["No", "No"])),
        ("Review of systems", "Denies:<list><item>fever</item><item>cough</item></list>"),
        ("Problems", '<content revised="delete">Gout <content>and stroke</content></content>'),
        ("Problems", '<list><item styleCode="xStrikethrough">Gout</item></list><!-- Gout -->'),
    ],
)
def test_a_mention_keeps_the_meaning_of_its_place(coder, section):
    for sections in ((section, ASTHMA), (ASTHMA, section)):
        answer = coder.predict(read(ccda(*sections)).text, top_k=0)
        assert [code.code for code in answer.codes if code.code[0] != "Z"] == ["J45.909"]


def test_a_sections_code_stands_in_for_an_unusual_title():
    data = ccda(("Relatives", "Gout")).replace(b"<title>", b'<code code="10157-6"/><title>')
    assert read(data).text == "Relatives:\n\nFamily history:\n\nGout"


@pytest.mark.parametrize(
    ("attributes", "content"),
    [
        ('mediaType="application/pdf" representation="B64"', base64.b64encode(pdf("Asthma"))),
        ('representation="B64" compression="ZL"', base64.b64encode(zlib.compress(b"Asthma"))),
        ("", b"Asthma"),
    ],
    ids=range(3),
)
def test_an_unstructured_body_is_opened(attributes, content):
    body = f"<nonXMLBody><text {attributes}>{content.decode()}</text></nonXMLBody>"
    assert read(ccda(body=body)).text == "Asthma"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (ccda(ASTHMA)[:-30], "not well-formed"),
        (b"<?xml version='1.0'?><note><state>MI</state></note>", "not C-CDA"),
        (ccda(body="<nonXMLBody><text><reference value='a.pdf'/></text></nonXMLBody>"), "links"),
        (ccda(), "no narrative"),
    ],
    ids=range(4),
)
def test_what_cannot_be_read_names_the_cause(data, cause):
    with pytest.raises(DxlensError, match=cause):
        read(data)


def test_entities_are_not_fetched(tmp_path):
    (private := tmp_path / "private.txt").write_text("private words")
    declared = f'?><!DOCTYPE d [<!ENTITY file SYSTEM "{private.as_uri()}">]>'.encode()
    data = ccda(("Plan", "Rest &file; now")).replace(b"?>", declared)
    assert read(data).text == "Plan:\n\nRest now"
