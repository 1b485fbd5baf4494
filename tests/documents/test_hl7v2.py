import base64

import pytest

from dxlens.api.facts import Patient
from dxlens.documents.formats import as_one, read_documents
from dxlens.errors import InvalidInputError
from tests.support.documents import ccda, hl7, obx, pdf, segment, word


def read(data):
    return as_one(read_documents(data))


def codes(coder, data):
    return {code.code for code in coder.predict(read(data).text, top_k=0).codes}


def embedded(data, subtype="pdf"):
    return obx(f"^AP^{subtype}^Base64^{data}", "ED")


def test_a_message_gives_its_patient_dates_and_type():
    found = read(hl7(obx("Asthma.")))
    assert (found.text, found.type, found.setting) == ("Asthma.", "discharge", "inpatient")
    assert (found.patient, found.patient_id) == (Patient(71, "female"), "p1")
    assert (found.admitted, found.discharged) == ("2026-11-03", "2026-11-07")


@pytest.mark.parametrize(
    "lines",
    [
        ["Has asthma. There is no evidence of", "pneumonia or gout."],
        ["Has asthma. Denies fever, cough,", "Nausea or vomiting."],
        ["HAS ASTHMA. THERE IS NO EVIDENCE OF", "PNEUMONIA."],
        ["Has asthma. The scan shows no", "Pneumothorax."],
        ["Has asthma. The scan shows no acute ", " pneumonia."],
        ["No fever", "", "Asthma"],
        ["Family history:", "Gout", "", "Assessment:", "Asthma"],
    ],
)
def test_a_negation_spans_lines(coder, lines):
    assert codes(coder, hl7(*map(obx, lines))) == {"J45.909"}
    assert codes(coder, hl7(obx("~".join(lines)))) == {"J45.909"}
    numbered = (obx(line, "ST", f"{n}^Line {n}") for n, line in enumerate(lines))
    assert codes(coder, hl7(*numbered)) == {"J45.909"}


def test_escapes_are_undone_and_stray_marks_kept():
    sent = r"A\T\E \F\ 10\S\9 \R\5\E\\.br\\H\M\XC3A9\ni\XE8\re\N\ H&P w\o gout"
    assert read(hl7(obx(sent, "FT"))).text == "A&E | 10^9 ~5\\\nMénière H&P w\\o gout"


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("saved", ["utf-8-sig", "cp1252", "utf-16"])
def test_messages_as_they_are_saved(end, saved):
    message = hl7(obx("Ménière"), obx("disease")).replace(b"\r", end).decode()
    for text in (
        message,
        f"\x0b{message}\x1c\r",
        f"FHS|^~\\&|a\rBHS|^~\\&|a\r{message}BTS|1\rFTS|1",
    ):
        assert read(text.encode(saved)).text == "Ménière\ndisease"


def test_a_message_may_choose_its_delimiters():
    assert read(hl7(obx("a|b")).replace(b"|", b"#").replace(b"a#b", b"a|b")).text == "a|b"


def test_results_keep_their_labels(coder):
    message = hl7(
        segment("OBR", f1=1, f3="o1", f4="1^Stroke protocol"),
        obx("260415000^Not detected^SCT", "CWE", "2^Influenza"),
        obx("Gout", label="3^Family history"),
        obx("Asthma", label="4^Impression"),
        obx("4.1", "NM", "5^Potassium", f6="mmol/L"),
        kind="ORU^R01",
    )
    assert read(message).type == "result"
    assert "Potassium: 4.1 mmol/L" in read(message).text
    assert codes(coder, message) == {"J45.909"}


@pytest.mark.parametrize(
    "content",
    [pdf("Asthma"), word("Asthma"), rb"{\rtf1 Asthma}", b"<html>Asthma</html>", b"Asthma"],
    ids=range(5),
)
@pytest.mark.parametrize("size", [10**6, 1001, 7])
def test_an_embedded_document_is_opened_whole_or_in_pieces(content, size):
    digits = base64.b64encode(content).decode()
    pieces = (embedded(digits[at : at + size], "") for at in range(0, len(digits), size))
    assert read(hl7(*pieces)).text == "Asthma"


def test_other_embeddings():
    two = (embedded(base64.b64encode(pdf(text)).decode()) for text in ("Gout", "Asthma"))
    assert read(hl7(*two)).text == "Gout\n\nAsthma"
    assert read(hl7(obx(r"{\E\rtf1 Ast"), obx(r"hma\E\par}"))).text == "Asthma"
    assert read(hl7(obx(f"^TEXT^XML^Hex^{ccda(('Plan', 'Rest')).hex()}", "ED"))).text.endswith(
        "Rest"
    )


def test_what_cannot_be_opened_is_reported():
    scan = embedded(base64.b64encode(pdf(b"0 0 9 9 re f")).decode())
    assert "OCR" in read(hl7(obx("Asthma"), scan)).warning
    with pytest.raises(InvalidInputError, match="OCR"):
        read(hl7(scan))


def test_withdrawn_lines_and_orders_are_left_out():
    message = hl7(
        segment("OBR", f1=1, f3="o1"),
        *(obx("Gout", status=status) for status in "DWX"),
        "NTE|1||Gout",
        obx("Gout", f1=4),
        obx("Asthma", status="C", f1=4),
        segment("OBR", f1=2, f3="o2", f25="X"),
        obx("Gout"),
        "ORC|CA",
        segment("OBR", f1=3, f3="o3"),
        obx("Gout"),
        kind="ORU^R01",
    )
    assert read(message).text == "Asthma"


FIRST = hl7(obx("Gout"))
ORDER = segment("OBR", f1=1, f3="o1", f4="1^Chest film")


@pytest.mark.parametrize(
    ("messages", "texts"),
    [
        ([FIRST, hl7(obx("Asthma"), kind="MDM^T10", document="d2", f13="d1")], ["Asthma"]),
        ([FIRST, hl7(obx("Asthma"), kind="MDM^T10", f13="d1")], ["Asthma"]),
        ([FIRST, hl7(obx("Asthma"), kind="MDM^T08")], ["Asthma"]),
        ([FIRST, hl7(obx("Asthma"), kind="MDM^T06", document="d2", f13="d1")], ["Gout", "Asthma"]),
        ([FIRST, hl7(kind="MDM^T03")], ["Gout"]),
        ([FIRST, hl7(kind="MDM^T11")], []),
        ([FIRST, hl7(kind="MDM^T11", patient="p9")], ["Gout"]),
        ([hl7(obx("Gout"), f19="OB"), hl7(obx("Gout"), kind="ADT^A01")], []),
        ([hl7(ORDER, obx(text), kind="ORU^R01") for text in ("Gout", "Asthma")], ["Asthma"]),
    ],
)
def test_a_file_gives_what_still_stands(messages, texts):
    found = read_documents(b"".join(messages))
    assert [document.text for document in found.documents] == texts
    assert len(found.skipped) == len(messages) - len(texts)


def test_two_patients_are_never_one_text():
    in_one_message = hl7(obx("Gout"), segment("PID", f3="p9"), obx("Asthma"), kind="ORU^R01")
    for data in (FIRST + hl7(obx("Asthma"), patient="p9"), in_one_message):
        assert [each.patient_id for each in read_documents(data).documents] == ["p1", "p9"]
        with pytest.raises(InvalidInputError, match="more than one patient"):
            read(data)


def test_the_samples_are_read(real_data, coder):
    for path in (real_data / "hl7").iterdir():
        found = read(path.read_bytes())
        assert found.patient.age and found.patient.sex and found.date
        assert "N73.9" not in codes(coder, path.read_bytes())
