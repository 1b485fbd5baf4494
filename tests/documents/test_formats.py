import asyncio
import io
import zlib

import psutil
import pytest
from pypdf import PdfReader, PdfWriter
from pypdf.generic import DecodedStreamObject

from dxlens.api import limits
from dxlens.documents.formats import read_documents
from dxlens.documents.reader_process import ReaderProcesses
from dxlens.errors import InvalidInputError, TooLargeError, UnsupportedMediaError
from tests.support.documents import as_pdf, pdf

XHTML = "application/xhtml+xml"


def text_of(data, content_type):
    data = data.encode() if isinstance(data, str) else data
    return read_documents(data, content_type).documents[0].text


@pytest.mark.parametrize(
    ("data", "content_type"),
    [
        ("Ménière".encode(), "text/plain"),
        ("Ménière".encode("latin-1"), 'TEXT/Plain; Charset="ISO-8859-1"'),
        ("Ménière".encode("utf-16"), "text/plain;charset=utf-16"),
        ("<p>Ménière</p>".encode(), "text/html"),
        *(("Ménière".encode(saved), "") for saved in ("cp1252", "utf-16", "utf-8-sig")),
        *(("<p>Ménière</p>".encode(saved), "") for saved in ("cp1252", "utf-16", "utf-8-sig")),
        (r"{\rtf1 M\'e9ni\'e8re}".encode("utf-16"), "text/plain"),
        ("<p>Ménière</p>".encode("cp1252"), "text/html; charset=windows-1252"),
        ('<meta charset="latin1"><p>Ménière</p>'.encode("latin-1"), "text/html"),
        ('<?xml version="1.0" encoding="ISO-8859-1"?><p>Ménière</p>'.encode("latin-1"), XHTML),
        (b"<p>M&eacute;ni&#232;re</p>", XHTML),
        (rb"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}}M\'e9ni\u232?re}", "application/rtf"),
    ],
)
def test_charsets_are_honoured(data, content_type):
    assert text_of(data, content_type) == "Ménière"


@pytest.mark.parametrize(
    ("data", "content_type", "error", "cause"),
    [
        ("Ménière".encode("latin-1"), "text/plain; charset=utf-8", InvalidInputError, "charset"),
        (b"a", "text/plain; charset=klingon", UnsupportedMediaError, "charset"),
        (b"a", "text/plain; charset=punycode", UnsupportedMediaError, "charset"),
        (b"a", "text/plain; charset=zlib", UnsupportedMediaError, "charset"),
        (b"a", "image/png", UnsupportedMediaError, "contentType"),
        (b"plain", "text/rtf", InvalidInputError, "not RTF"),
        (b"%PDF-1.7 cut short", "application/pdf", InvalidInputError, "damaged"),
        (pdf("Asthma", password="secret"), "application/pdf", InvalidInputError, "password"),
        (pdf(b"0 0 9 9 re f"), "application/pdf", InvalidInputError, "OCR"),
    ],
    ids=range(9),
)
def test_unreadable_attachments_name_the_cause(data, content_type, error, cause):
    with pytest.raises(error, match=cause):
        text_of(data, content_type)


def test_html_keeps_the_lines_that_a_browser_shows():
    page = """<html><head><title/><style>p {}</style><script src="x"/></head><body>
        <h2>Family history:</h2><ul><li>hyper<b>tension</b>
        in mother</li><li>no<br/>gout <del>asthma</del></li></ul>
        <table><tr><th>Fever</th><td>No</td></tr></table><pre>a\n  b</pre><!-- c --></body>"""
    assert text_of(page, XHTML) == (
        "Family history:\n- hypertension in mother\n- no\ngout \n\nFever: No\n\na\n  b"
    )


@pytest.mark.parametrize(
    ("markup", "content_type"),
    [
        ("<table><tr><td><p>Gout</p><td><p>No</p><tr><td>Asthma:<td><td>Yes</table>", XHTML),
        ("<p>Denies:</p><ul><li><p>fever</p><li><p>gout</p></ul><p>Has asthma.</p>", XHTML),
        (r"{\rtf1 \trowd Gout\cell No\cell\row Asthma\cell Yes\cell\row}", "text/rtf"),
    ],
)
def test_a_denial_in_a_table_or_a_list_keeps_its_reach(coder, markup, content_type):
    answer = coder.predict(text_of(markup, content_type), top_k=0)
    assert [code.code for code in answer.codes] == ["J45.909"]


@pytest.mark.parametrize(
    ("markup", "content_type"),
    [
        (r"{\rtf1 Has {\strike gout {\b and} M\'e9ni\u232?re }asthma}", "text/rtf"),
        (r"{\rtf1 Has \strike gout \strike0 asthma}", "text/rtf"),
        (r"{\rtf1 Has \striked1 gout \plain asthma}", "text/rtf"),
        (r"{\rtf1 Has {\deleted\strike0 gout }{\strike\strike0\revised asthma}}", "text/rtf"),
        (r"{\rtf1{\stylesheet{\s1\strike Gone;}}Has asthma}", "text/rtf"),
        ('Has <span style="text-decoration: line-through"><b>gout</b><img> </span>asthma', XHTML),
        ("</i></body></html>Has <s>gout</i> </s>asthma", XHTML),
    ],
)
def test_struck_out_text_is_left_out(markup, content_type):
    assert text_of(markup, content_type) == "Has asthma"


@pytest.mark.parametrize(
    "sheet",
    [
        ".gone { text-decoration: line-through }",
        "<!-- span.gone {mso-style-type:export-only; TEXT-DECORATION:Line-Through; color:red} -->",
        "<![CDATA[ #first { text-decoration-line: underline line-through } ]]>",
        "@media print { h1, p > :first-child { text-decoration: line-through red } }",
        ".kept { text-decoration: none } span { text-decoration: line-through }",
        ".gone { text-decoration: line-through !important } #first { text-decoration: none }",
        "p::after, .gone { text-decoration: line-through } ?? { text-decoration: line-through }",
        ".gone {text-decoration: line-through} /* .kept {text-decoration: line-through} */",
        ".gone { text-decoration: line-through } .kept { text-decoration: underline }",
    ],
)
def test_a_style_sheet_strikes_text_out(sheet):
    words = '<span id="first" class="old gone">gout </span><span class="kept">asthma</span><o:p/>'
    for page in (
        f"<html><head><title/><style>{sheet}</style></head><body><p>Has {words}</p></body></html>",
        f"<?xml version='1.0'?><p>Has {words}</p><!-- c --></html><style>{sheet}</style>",
    ):
        assert text_of(page, XHTML) == "Has asthma"


# In this text "gout" runs from x = 122 to 142, on a baseline at y = 700.
LINES = b"BT /F1 10 Tf 12 TL 101 712 Td (Problems:) Tj (Has gout asthma) ' (Ends) ' ET "
STRIKE = b"122 703 m 142 703 l S"


def mark(kind, **fields):
    return as_pdf({"Subtype": f"/{kind}", "Rect": [122, 697, 142, 709], **fields})


QUAD = [122, 709, 142, 709, 122, 697, 142, 697]
PEN = [[121, 702, 130, 704, 143, 703]]


@pytest.mark.parametrize(
    ("drawing", "annotation", "middle"),
    [
        (STRIKE, None, "Has asthma"),
        (b"1 0 0 rg 122 702.5 20 0.6 re f", None, "Has asthma"),
        (b"0.5 0 0 -0.5 0 800 cm 0 0 m 9 0 l 244 194 m 284 194 l S", None, "Has asthma"),
        (b"122 703 m 127 703 l S", None, "Has out asthma"),
        (STRIKE + b" BT 700 700 Td (cropped) Tj ET", None, "Has asthma"),
        (b"101 703 m 180 703 l S", None, None),
        (b"", mark("StrikeOut", QuadPoints=QUAD), "Has asthma"),
        (b"", mark("Line", L=[120, 702, 143, 704]), "Has asthma"),
        (b"", mark("Ink", InkList=PEN), "Has asthma"),
        (b"122 699 m 142 699 l S", None, "Has gout asthma"),
        (
            b"99 697.5 m 180 697.5 l 99 709 m 180 709 l 130 690 m 130 720 l S",
            None,
            "Has gout asthma",
        ),
        (b"99 697 80 12 re S 0 1 0 rg 122 698 40 10 re f", None, "Has gout asthma"),
        (b"10 w 1 1 0 RG 101 703 m 180 703 l S", None, "Has gout asthma"),
        (b"1 G " + STRIKE, None, "Has gout asthma"),
        (b"40 702 m 570 702 l S", None, "Has gout asthma"),
        (b"", mark("Underline", QuadPoints=QUAD), "Has gout asthma"),
        (b"", mark("Highlight", QuadPoints=QUAD), "Has gout asthma"),
        (b"", mark("Ink", InkList=PEN, CA=0.4), "Has gout asthma"),
    ],
)
def test_only_a_line_through_its_words_strikes_a_pdf(drawing, annotation, middle):
    text = text_of(pdf(LINES + drawing, annotation=annotation), "application/pdf")
    assert text.splitlines() == list(filter(None, ["Problems:", middle, "Ends"]))


def test_an_underline_does_not_strike_a_subscript():
    page = b"BT /F1 10 Tf 100 700 Td (B) Tj /F1 8 Tf 7 -3 Td (12) Tj ET 100 699 m 116 699 l S"
    assert text_of(pdf(page), "application/pdf") == "B12"


def test_a_strike_is_found_on_a_turned_page_and_in_a_stamp():
    writer = PdfWriter(io.BytesIO(pdf(b"0 1 -1 0 800 0 cm " + LINES + STRIKE)))
    writer.pages[0].rotate(90)
    page = writer.add_page(PdfReader(io.BytesIO(pdf(LINES + b"1 0 0 1 0 700 cm /S Do"))).pages[0])
    stamp = DecodedStreamObject()
    stamp.set_data(b"22 3 m 42 3 l S")
    stamp.update(
        as_pdf({"Subtype": "/Form", "BBox": [0, 0, 99, 9], "Matrix": [1, 0, 0, 1, 100, 0]})
    )
    page["/Resources"].update(as_pdf({"XObject": {"S": writer._add_object(stamp)}}))
    writer.write(file := io.BytesIO())
    assert text_of(file.getvalue(), "application/pdf").count("Has asthma") == 2


def test_deeply_nested_html_loses_no_text():
    assert text_of("<div>" * 5000 + "asthma" + "</div>" * 5000 + "gout", XHTML) == "asthma\ngout"


def test_xml_entities_are_neither_expanded_nor_fetched(tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("private words")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    page = (
        f'<?xml version="1.0"?><!DOCTYPE html [<!ENTITY e0 "lol">{laughs}'
        f'<!ENTITY file SYSTEM "{private.as_uri()}">]><html><body>asthma &e9; &file;</body></html>'
    )
    assert text_of(page, XHTML).endswith("asthma &e9; &file;")


def test_a_pdf_page_with_no_text_is_reported():
    (extract,) = read_documents(pdf("Hyper-\ntension", b"0 0 9 9 re f")).documents
    assert extract.text.strip() == "Hypertension"
    assert "1 of the PDF's 2 pages" in extract.warning


def inflating_pdf():
    """A few kilobytes that inflate, twice over, to 900 MB."""
    packer = zlib.compressobj(9)
    first = packer.compress(b" " * 2**20) + packer.flush(zlib.Z_FULL_FLUSH)
    stream = zlib.compress(first + first[2:] * 900)
    return (
        b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R>>endobj\n"
        + b"4 0 obj<</Filter[/FlateDecode/FlateDecode]/Length %d>>stream\n" % len(stream)
        + stream
        + b"\nendstream endobj\ntrailer<</Root 1 0 R>>"
    )


def readers():
    children = psutil.Process().children()
    return [c for c in children if c.status() != "zombie" and "reader_process" in str(c.cmdline())]


def test_costly_attachments_are_stopped_and_the_next_one_is_read():
    slow_rtf = b"{\\rtf1{\\fonttbl" + b"\\f1\\fcharset1" * 20_000 + b"}}"

    async def scenario():
        processes = ReaderProcesses()
        with pytest.raises(TooLargeError, match="memory"):
            await processes.read(inflating_pdf(), "application/pdf")
        with pytest.raises(TooLargeError, match="characters"):
            await processes.read(b"<p>" + b"a" * (limits.MAX_NOTE_CHARACTERS + 1), XHTML)
        (child,) = readers()
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(processes.read(slow_rtf, "text/rtf"), 0.2)
        while child in readers():
            await asyncio.sleep(0.01)
        extract = await processes.read(pdf("Asthma"), "application/pdf")
        readers()[0].kill()
        await asyncio.sleep(0.1)
        return extract.text

    assert asyncio.run(scenario()) == "Asthma"
    assert not readers()
