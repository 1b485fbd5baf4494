"""DOCX as it reads with every change accepted, and without struck or hidden text."""

import io
import zipfile
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.exceptions import OpcError
from docx.oxml.ns import nsmap, qn
from docx.oxml.parser import parse_xml
from lxml import etree

from dxlens.api.documents import Document
from dxlens.documents.facts import ReadEmbedded
from dxlens.documents.layout import HtmlText
from dxlens.errors import InvalidInputError

Element = Any
# Whether each kind of strike or hiding is on, by its tag.
Marks = dict[str, bool]

_W = qn("w:p").removesuffix("p")
_VALUE = f"{_W}val"
_MARKS = {f"{_W}{name}" for name in ("strike", "dstrike", "vanish")}
_STYLE = etree.XPath("w:style[@w:styleId = $name]", namespaces=nsmap)
_OFF = ("0", "false", "off")
_AS_HTML = {f"{_W}tbl": "table", f"{_W}tr": "tr", f"{_W}tc": "td"}
_CHARACTERS = {f"{_W}tab": " ", f"{_W}ptab": " ", f"{_W}noBreakHyphen": "-"}
_BREAKS = (f"{_W}br", f"{_W}cr")
# Tracked deletions, formatting, and the second copy of a text box that is kept for old programs.
_SKIPPED = {
    *(
        f"{_W}{name}"
        for name in ("del", "moveFrom", "pPr", "rPr", "tblPr", "trPr", "tcPr", "sdtPr")
    ),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
}
# A deleted row, and a form's field that still shows its prompt.
_SKIPPED_WITH = {f"{_W}tr": f"{_W}trPr/{_W}del", f"{_W}sdt": f"{_W}sdtPr/{_W}showingPlcHdr"}


def read_docx(data: bytes, read_embedded: ReadEmbedded) -> Document:
    try:
        document = docx.Document(io.BytesIO(data))
    except (zipfile.BadZipFile, OpcError, KeyError, ValueError):
        raise InvalidInputError("The document is not a DOCX file, or it is damaged.") from None
    writer = _Writer(document, read_embedded)
    writer.write(document.element.body, {})
    for relation in document.part.rels.values():
        if relation.reltype in (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES):
            writer.write(parse_xml(relation.target_part.blob), {})
    if not (text := writer.page.close()):
        raise InvalidInputError("The DOCX file holds no text. A scan needs OCR first.")
    return Document(text, "docx")


class _Writer:
    """Walks the XML itself, since python-docx's paragraphs leave out tracked insertions."""

    def __init__(self, document: Any, read_embedded: ReadEmbedded) -> None:
        self.page = HtmlText(())
        self._part, self._read_embedded = document.part, read_embedded
        self._styles = document.styles.element
        self._style_marks: dict[str | None, Marks] = {None: {}}

    def write(self, parent: Element, marks: Marks) -> None:
        """`marks` are those of the enclosing paragraph's style."""
        for element in parent:
            tag = element.tag
            if tag in _SKIPPED:
                continue
            if tag in _SKIPPED_WITH and element.find(_SKIPPED_WITH[tag]) is not None:
                continue
            if tag == f"{_W}t":
                self.page.data(element.text or "")
            elif tag == f"{_W}r":
                if not self._is_struck(element, marks):
                    self.write(element, marks)
            elif tag == f"{_W}p":
                self._paragraph(element)
            elif tag in _CHARACTERS:
                self.page.data(_CHARACTERS[tag])
            elif tag in _BREAKS:
                self.page.add("br", "")
            elif tag == f"{_W}checkBox":
                self.page.data("☒ " if _is_ticked(element) else "☐ ")
            elif tag == f"{_W}altChunk":
                part = self._part.related_parts[element.get(qn("r:id"))]
                self.page.add("pre", self._read_embedded(part.blob, part.content_type).text)
            elif tag in _AS_HTML:
                self.page.start(_AS_HTML[tag], {})
                self.write(element, marks)
                self.page.end(_AS_HTML[tag])
            else:
                self.write(element, marks)

    def _paragraph(self, paragraph: Element) -> None:
        properties = paragraph.find(f"{_W}pPr")
        style = _value_of(properties, "pStyle") or ""
        if style.startswith(("Heading", "Title")):
            tag = "h2"
        elif style.startswith("List") or _child(properties, "numPr") is not None:
            tag = "li"
        else:
            tag = "div"
        # An empty paragraph is a blank line. One that is all struck out leaves nothing, since a
        # blank line would end a list of denied findings.
        if len(paragraph) == (properties is not None) and paragraph.getparent().tag != f"{_W}tc":
            tag = "p"
        self.page.start(tag, {})
        self.write(paragraph, self._marks_of_style(style or None))
        self.page.end(tag)

    def _is_struck(self, run: Element, marks: Marks) -> bool:
        if (properties := run.find(f"{_W}rPr")) is not None:
            style = self._marks_of_style(_value_of(properties, "rStyle"))
            marks = marks | style | _marks_in(properties)
        return any(marks.values())

    def _marks_of_style(self, name: str | None) -> Marks:
        if name not in self._style_marks:
            # Styles may be based on one another in a circle.
            self._style_marks[name] = {}
            found = _STYLE(self._styles, name=name)
            style = found[0] if found else None
            inherited = self._marks_of_style(_value_of(style, "basedOn"))
            self._style_marks[name] = inherited | _marks_in(_child(style, "rPr"))
        return self._style_marks[name]


def _marks_in(properties: Element | None) -> Marks:
    found = () if properties is None else properties
    return {mark.tag: mark.get(_VALUE) not in _OFF for mark in found if mark.tag in _MARKS}


def _is_ticked(box: Element) -> bool:
    state = next((s for n in ("checked", "default") if (s := _child(box, n)) is not None), None)
    return state is not None and state.get(_VALUE) not in _OFF


def _child(parent: Element | None, name: str) -> Element | None:
    return None if parent is None else parent.find(f"{_W}{name}")


def _value_of(parent: Element | None, name: str) -> str | None:
    child = _child(parent, name)
    return None if child is None else child.get(_VALUE)
