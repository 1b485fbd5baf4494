"""C-CDA: the narrative of each section under its title, and the header's patient and dates.

The coded entries are not read. The narrative is what the author attested.
"""

import binascii
import re
import zlib
from typing import Any

from lxml import etree

from dxlens.api.documents import Document
from dxlens.api.facts import Setting
from dxlens.documents.facts import ReadEmbedded, iso_date, patient_of
from dxlens.documents.layout import HtmlText
from dxlens.errors import InvalidInputError, UnsupportedMediaError
from dxlens.io.note_types import note_type_of

Element = Any

_AS_HTML = {"paragraph": "p", "list": "ul", "item": "li", "caption": "div", "footnote": "div"}
_STRUCK_STYLE = re.compile("strike|delet|line-?through", re.IGNORECASE)
_SCOPED_TITLE = re.compile("family|allerg", re.IGNORECASE)
_BLANK_LINES = re.compile(r"\n\s*\n")
_ANSWERS = {"yes", "no", "y", "n", "present", "absent", "positive", "negative", "denies", "denied"}
# Sections whose title changes what a mention means, by LOINC code: a word that says so, and the
# heading to add where the document's own title lacks it.
_HEADINGS = {
    "10157-6": ("family", "Family history"),
    "48765-2": ("allerg", "Allergies"),
    "11348-0": ("history", "Past medical history"),
}
# HL7's encounter codes, and the CPT ranges of office, emergency and hospital care.
_SETTINGS: dict[Setting, str] = {
    "inpatient": r"IMP|ACUTE|NONAC|992(2[1-3]|3[1-389]|5[1-5])",
    "outpatient": r"AMB|EMER|OBSENC|HH|VR|FLD|992(0[1-5]|1[1-5]|4[1-5]|8[1-5])",
}
# The window sizes with which zlib reads each of CDA's compression formats.
_COMPRESSIONS = {"DF": -15, "ZL": 15, "GZ": 31}


def read_ccda(data: bytes, charset: str | None, read_embedded: ReadEmbedded) -> Document:
    root = _parse(data, charset)
    if (embedded := root.find("{*}component/{*}nonXMLBody/{*}text")) is not None:
        document = _read_attachment(embedded, read_embedded)
    else:
        page = HtmlText(())
        for section in root.iterfind("{*}component/{*}structuredBody/{*}component/{*}section"):
            _write_section(section, page)
        document = Document(page.close())
    if not document.text.strip():
        raise InvalidInputError("The C-CDA document has no narrative.")

    def attribute(path: str, name: str = "value") -> str:
        found = root.find("/".join("{*}" + step for step in path.split("/")))
        return "" if found is None else found.get(name, "")

    visit, patient = "componentOf/encompassingEncounter", "recordTarget/patientRole"
    code, title = attribute(f"{visit}/code", "code"), root.findtext("{*}title", "")
    document = Document(
        document.text,
        "ccda",
        document.warning,
        id=attribute("id", "extension") or attribute("id", "root"),
        type=note_type_of(attribute("code", "code"), attribute("code", "displayName"), title),
        date=iso_date(attribute("effectiveTime")),
        patient_id=attribute(f"{patient}/id", "extension") or attribute(f"{patient}/id", "root"),
        setting=next((s for s, codes in _SETTINGS.items() if re.fullmatch(codes, code)), None),
        admitted=iso_date(attribute(f"{visit}/effectiveTime/low")),
        discharged=iso_date(
            attribute(f"{visit}/effectiveTime/high"), attribute(f"{visit}/effectiveTime")
        ),
    )
    sex = attribute(f"{patient}/patient/administrativeGenderCode", "code")
    document.patient = patient_of(attribute(f"{patient}/patient/birthTime"), sex, document)
    return document


def _parse(data: bytes, charset: str | None) -> Element:
    if charset:
        data = data.decode(charset).lstrip("\ufeff").encode()
    parser = etree.XMLParser(
        encoding="utf-8" if charset else None,
        resolve_entities=False,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise InvalidInputError(
            f"The document is not well-formed XML, or not in the encoding that it declares "
            f"(line {error.lineno})."
        ) from None
    if _name(root) != "ClinicalDocument":
        raise UnsupportedMediaError("The document is XML, but not C-CDA, the one XML that is read.")
    if len(root.findall("{*}recordTarget")) > 1:
        raise InvalidInputError("The C-CDA document is about more than one patient.")
    return root


def _read_attachment(text: Element, read_embedded: ReadEmbedded) -> Document:
    content = "".join([text.text or "", *(child.tail or "" for child in text)])
    content_type = text.get("mediaType", "text/plain")
    if not content.strip():
        raise InvalidInputError(
            "The C-CDA document only links to its body, and dxlens fetches none."
        )
    if text.get("representation") != "B64":
        return read_embedded(content.encode(), f"{content_type}; charset=utf-8")
    data = binascii.a2b_base64(content)
    if compression := text.get("compression"):
        data = zlib.decompress(data, _COMPRESSIONS[compression])
    return read_embedded(data, content_type)


def _write_section(section: Element, page: HtmlText) -> None:
    title = " ".join(section.findtext("{*}title", "").split()).rstrip(":")
    code = section.find("{*}code")
    word, heading = _HEADINGS.get("" if code is None else code.get("code", ""), ("", ""))
    if code is not None:
        title = title or code.get("displayName", "")
    for line in filter(None, (title, "" if word in title.lower() else heading)):
        page.add("h2", f"{line}:")
    for narrative in section.iterfind("{*}text"):
        body = HtmlText(())
        _write_content(narrative, body)
        text = body.close()
        # In a plain note, a blank line ends a family history. Here only the section's end does.
        if heading or _SCOPED_TITLE.search(title):
            text = _BLANK_LINES.sub("\n", text)
        page.add("pre", text)
    for inner in section.iterfind("{*}component/{*}section"):
        _write_section(inner, page)


def _write_content(element: Element, page: HtmlText) -> None:
    page.data(element.text or "")
    for child in element:
        name = _name(child)
        if not name or _is_deleted(child):
            pass
        elif name == "table":
            _write_table(child, page)
        else:
            tag = _AS_HTML.get(name, name)
            page.start(tag, {})
            _write_content(child, page)
            page.end(tag)
        page.data(child.tail or "")


def _write_table(table: Element, page: HtmlText) -> None:
    """A line a row. The header is left out: "Diagnosis" would end a family history."""
    page.start("table", {})
    for caption in table.iterfind("{*}caption"):
        page.add("div", _text_of(caption))
    header: list[str] = []
    for row in table.xpath("./*[local-name()='tr'] | ./*/*[local-name()='tr']"):
        cells = [cell for cell in row if _name(cell) in ("td", "th")]
        if _is_deleted(row):
            continue
        in_head = _name(row.getparent()) == "thead"
        if len(cells) > 1 and (in_head or all(_name(cell) == "th" for cell in cells)):
            header = [_text_of(cell) for cell in cells]
            continue
        texts = ["" if _is_deleted(cell) else _text_of(cell) for cell in cells]
        # In a row of answers, it is the header that names the findings.
        if len(header) == len(texts) and texts and texts[0].lower() in _ANSWERS:
            for name, answer in zip(header, texts, strict=True):
                if answer:
                    page.add("div", f"{name}: {answer}")
            continue
        page.start("tr", {})
        for text in texts:
            page.add("td", text)
        page.end("tr")
    page.end("table")


def _text_of(element: Element) -> str:
    """On one line, so that it stays in its row."""
    if not len(element):
        return (element.text or "").strip()
    page = HtmlText(())
    _write_content(element, page)
    return "; ".join(line.removeprefix("- ") for line in page.close().split("\n") if line.strip())


def _is_deleted(element: Element) -> bool:
    style = element.get("styleCode")
    return element.get("revised") == "delete" or bool(style and _STRUCK_STYLE.search(style))


def _name(element: Element) -> str:
    """Without its namespace. An entity has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
