"""POST /v1/documents:read, and the same documents as FHIR attachments."""

import httpx
import pytest

from tests.support.documents import SUGGEST, ccda, document, hl7, obx, pdf, word

READ = "/v1/documents:read"
FILES = {
    "text": "Café. Asthma".encode("cp1252"),
    "html": b"<html>Asthma <s>and gout</s></html>",
    "rtf": rb"{\rtf1 Asthma}",
    "pdf": pdf("Asthma"),
    "docx": word("Asthma"),
    "hl7v2": hl7(obx("Asthma")),
    "ccda": ccda(("Assessment", "Asthma")),
}


@pytest.mark.parametrize("kind", FILES)
def test_every_interface_reads_a_file_alike(single, coder, kind):
    answer = httpx.post(single.url + READ, content=FILES[kind]).json()
    (found,) = answer["documents"]
    assert (found["format"], found["text"][-6:]) == (kind, "Asthma")
    assert coder.read_document(FILES[kind]).documents[0].text == found["text"]
    coded = httpx.post(single.url + SUGGEST, json=document(FILES[kind], "text/plain")).json()
    resources = [entry["resource"] for entry in coded["entry"]]
    conditions = [each for each in resources if each["resourceType"] == "Condition"]
    assert [each["code"]["coding"][0]["code"] for each in conditions] == ["J45.909"]


def test_a_files_ending_stands_in_for_its_type(single):
    answer = httpx.post(f"{single.url}{READ}?filename=a.MD", content=b"~~Gout~~ Asthma").json()
    assert answer["documents"][0]["text"].strip() == "Asthma"


@pytest.mark.parametrize(
    ("request_fields", "status", "cause"),
    [
        ({"content": b" "}, 400, "no text"),
        ({"content": b"\x89PNG\r\n\x1a\n\0\0"}, 400, "not text"),
        ({"content": hl7(obx("Zebediah"), kind="MDM^T11")}, 400, "cancelled"),
        ({"content": b"Zebediah " * 200_000}, 413, "limit"),
        ({"content": b"<name>Zebediah</name>"}, 415, "not C-CDA"),
        ({"files": {"file": b"Zebediah"}}, 415, "--data-binary"),
    ],
    ids=range(6),
)
def test_a_refusal_names_the_cause(single, request_fields, status, cause):
    answer = httpx.post(single.url + READ, **request_fields)
    assert (answer.status_code, cause in answer.text) == (status, True)
    assert "Zebediah" not in answer.text
