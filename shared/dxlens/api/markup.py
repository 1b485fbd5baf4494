"""Tells raw HL7 v2, RTF, XML and HTML from prose.

Read as prose, the segment name PID is pelvic inflammatory disease, and <state>MI</state> is a
heart attack.
"""

import re
from typing import Literal

from dxlens.errors import InvalidInputError

Markup = Literal["HL7 v2", "RTF", "HTML", "XML"]

# White space, a byte-order mark, and the byte that opens an HL7 message on a socket.
_LEAD = re.compile(r"[\s\ufeff\x1c]*")
_HL7_HEADER = re.compile(r"(?:MSH|FHS|BHS)([^\w\s])[^\w\s]{3,5}\1")
# The name stands in a lookbehind so that the search runs from bar to bar.
_HL7_SEGMENT = re.compile(
    r"\|(?:(?<=MSH\|)\^~|(?<=PID\||OBX\||OBR\||PV1\||TXA\|)\d{0,3}\|[^|\r\n]{0,99}\|[^|\r\n]{0,200}\|)"
)
_XML_DOCUMENT = re.compile(r"<(?:\?xml\s|(?:\w{1,20}:)?ClinicalDocument[\s>])")
_PROLOG = re.compile(r"(?:<\?[^>]*>\s*|<!--.*?-->\s*){0,20}", re.DOTALL)
_START_TAG = re.compile(r"<(?:!DOCTYPE\s+)?([a-z_][\w:.-]*)(\s[^<>]*)?/?>", re.IGNORECASE)
_TAG_OR_END = re.compile(r"\s*(?:<|\Z)")
_HTML_ROOTS = {"html", "head", "body", "meta", "style"}
_HTML_TAGS = {"div", "p", "span", "pre", "table", "ul", "ol", "font", "b", "i", "u", "strong", "em"}
_HTML_TAGS |= {"article", "main", "center", *(f"h{level}" for level in range(1, 7))}
_HEAD_CHARACTERS = 16_384


def check_prose(text: str) -> None:
    if markup := markup_of(text) or _markup_inside(text):
        raise InvalidInputError(
            f"The note holds raw {markup}, which would be miscoded as prose. Send the document by "
            "itself to POST /v1/documents:read to get its text, or give it to `dxlens predict`."
        )


def markup_of(text: str) -> Markup | None:
    """The markup that the text is written in, going by how it starts."""
    lead = _LEAD.match(text)
    start = lead.end() if lead else 0
    if text.startswith("<", start):
        return _tag_language(text, start)
    if text.startswith("{\\rtf", start):
        return "RTF"
    return "HL7 v2" if _HL7_HEADER.match(text, start) else None


def _markup_inside(text: str) -> Markup | None:
    """A document after a log line or a covering sentence. Most notes lack its first character."""
    if "|" in text and _HL7_SEGMENT.search(text):
        return "HL7 v2"
    if "{" in text and "{\\rtf1" in text:
        return "RTF"
    return "XML" if "<" in text and _XML_DOCUMENT.search(text) else None


def _tag_language(text: str, start: int) -> Markup | None:
    """Prose may open with a tag too, as de-identified notes do: `<NAME>Ann</NAME> is 54`."""
    head = text[start : start + _HEAD_CHARACTERS]
    prolog = _PROLOG.match(head)
    tag = _START_TAG.match(head, prolog.end() if prolog else 0)
    name = tag[1].lower() if tag else ""
    if name in _HTML_ROOTS:
        return "HTML"
    language: Markup = "HTML" if name in _HTML_TAGS else "XML"
    if head.startswith("<?xml") or (tag and ("xmlns" in tag[0] or tag[0].startswith("<!"))):
        return language
    if tag is None:
        return None
    end_tag = f"</{tag[1]}>"
    end = text.find(end_tag, start)
    if end < 0:
        # The document was cut short, or its first element is empty.
        is_markup = _TAG_OR_END.match(head, tag.end()) and head.count("</") + head.count("/>") > 2
    else:
        is_markup = _TAG_OR_END.match(text, end + len(end_tag)) and text.rstrip().endswith(">")
    return language if is_markup else None
