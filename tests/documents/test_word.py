import pytest

from dxlens.documents.formats import read_documents
from dxlens.errors import DxlensError
from tests.support.documents import word


def text_of(data, content_type=""):
    return read_documents(data, content_type).documents[0].text


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def row(*cells, properties=""):
    content = "".join(f"<w:tc><w:p>{run(cell)}</w:p></w:tc>" for cell in cells)
    return f"<w:tr><w:trPr>{properties}</w:trPr>{content}</w:tr>"


@pytest.mark.parametrize(
    "taken_back",
    [
        *(run("gout ", f"<w:{mark}/>") for mark in ("strike", "dstrike", "vanish")),
        run("gout ", '<w:rStyle w:val="Gone"/>'),
        "<w:del><w:r><w:delText>gout </w:delText></w:r></w:del>",
        f"<w:moveFrom>{run('gout ')}</w:moveFrom>",
        "<w:r><w:instrText>MERGEFIELD gout</w:instrText></w:r>",
        f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('gout')}</w:sdtContent></w:sdt>",
    ],
)
def test_what_the_author_took_back_is_left_out(taken_back):
    kept = run("asthma", '<w:rStyle w:val="Gone"/><w:strike w:val="0"/>')
    assert (
        text_of(word(f"<w:p>{run('Has ')}{taken_back}<w:ins>{kept}</w:ins></w:p>")) == "Has asthma"
    )


def test_the_layout_is_that_of_a_plain_note():
    item = "<w:p><w:pPr><w:numPr/></w:pPr>{}</w:p>".format
    table = f"<w:tbl>{row('Gout', 'No')}{row('Stroke', 'Yes', properties='<w:del/>')}</w:tbl>"
    data = word(
        *("Denies:", item(run("fever")), item(run("rash", "<w:strike/>")), item(run("cough"))),
        *("", "Asthma.", table, "Plan:\trest\nfluids"),
    )
    assert text_of(data) == "Denies:\n- fever\n- cough\n\nAsthma.\n\nGout: No\n\nPlan: rest\nfluids"


@pytest.mark.parametrize(
    ("data", "cause"),
    [(word("a")[:-99], "damaged"), (word(), "no text"), (b"\xd0\xcf\x11\xe0", "Save it as DOCX")],
    ids=range(3),
)
def test_what_cannot_be_read_names_the_cause(data, cause):
    with pytest.raises(DxlensError, match=cause):
        text_of(data)


def test_struck_markdown_leaves_the_offsets_as_they_were():
    assert (
        text_of(b"Has ~~gout~~ asthma, ~5 years", "text/markdown")
        == "Has          asthma, ~5 years"
    )
