"""The one reader of documents: which format some bytes are in, and their text.

Anything but plain text can cost without bound, so callers go through `reader_process`.
"""

from collections.abc import Callable
from typing import Any

import msgspec

from dxlens.api import limits
from dxlens.api.documents import Document, DocumentFormat, DocumentList
from dxlens.api.markup import markup_of
from dxlens.documents.layout import HtmlText, rtf_rows
from dxlens.documents.text import charset_of, check_length, decode, without_struck_markdown
from dxlens.errors import InvalidInputError, UnsupportedMediaError
from dxlens.io.encodings import detect_encoding

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
MEDIA_TYPES: dict[str, DocumentFormat] = {
    "text/plain": "text",
    "text/markdown": "markdown",
    "text/html": "html",
    "application/xhtml": "html",
    "application/xhtml+xml": "html",
    "text/rtf": "rtf",
    "application/rtf": "rtf",
    "application/pdf": "pdf",
    DOCX: "docx",
    "x-application/hl7-v2+er7": "hl7v2",
    "application/hl7-v2": "hl7v2",
    "application/hl7-cda+xml": "ccda",
    "application/cda+xml": "ccda",
    "application/xml": "ccda",
    "text/xml": "ccda",
}
TYPES_BY_ENDING = {
    **dict.fromkeys([".txt", ".text"], "text/plain"),
    **dict.fromkeys([".md", ".markdown"], "text/markdown"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "text/html"),
    ".rtf": "text/rtf",
    ".pdf": "application/pdf",
    ".docx": DOCX,
    **dict.fromkeys([".hl7", ".er7"], "application/hl7-v2"),
    **dict.fromkeys([".xml", ".ccda", ".cda", ".ccd"], "application/cda+xml"),
}
PLAIN_FORMATS = ("text", "markdown")

# What programs send when they do not know a file's type. The last is curl's default.
_NO_TYPE = ("", "application/octet-stream", "application/x-www-form-urlencoded")
_SIGNATURES: dict[bytes, DocumentFormat] = {b"%PDF-": "pdf", b"PK\x03\x04": "docx"}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_MARKUP: dict[str | None, DocumentFormat] = {
    "HL7 v2": "hl7v2",
    "RTF": "rtf",
    "HTML": "html",
    "XML": "ccda",
}
_LONGEST_TEXT_BYTES = 4 * limits.MAX_NOTE_CHARACTERS + 4
_HEAD_BYTES = 16_384
_REASONS_GIVEN = 3


def document_format(data: bytes, content_type: str = "") -> DocumentFormat:
    """The content decides, since systems mislabel what they send. The type settles the rest."""
    media_type = content_type.partition(";")[0].strip().lower()
    declared, found = MEDIA_TYPES.get(media_type), format_of_content(data)
    if found == "ccda" and declared == "html" and b"ClinicalDocument" not in data[:_HEAD_BYTES]:
        return "html"
    if known := found or declared:
        return known
    if media_type in _NO_TYPE:
        return "text"
    raise UnsupportedMediaError(
        "The document's contentType is not one that is read. Send the bytes of a text, Markdown, "
        "HTML, RTF, PDF, DOCX, HL7 v2 or C-CDA file."
    )


def format_of_content(data: bytes) -> DocumentFormat | None:
    if data.startswith(_OLD_OFFICE):
        raise UnsupportedMediaError(
            "The document is an old Office file, or is locked with a password. Save it as DOCX."
        )
    for signature, found in _SIGNATURES.items():
        if data.startswith(signature):
            return found
    # Markup is ASCII, which UTF-16 only pads with zeros.
    bare = data[:_LONGEST_TEXT_BYTES].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
    return _MARKUP.get(markup_of(bare.decode("latin-1")))


def read_documents(data: bytes, content_type: str = "") -> DocumentList:
    """Read in this process, with no limit on time or memory."""
    kind = document_format(data, content_type)
    if kind == "hl7v2":
        from dxlens.documents.hl7v2 import read_messages

        found = read_messages(decode(data, content_type), _read_embedded)
    else:
        found = DocumentList([_READERS[kind](data, content_type)])
    for document in found.documents:
        check_length(len(document.text))
    return found


def as_one(found: DocumentList) -> Document:
    """Several messages about one patient are one text, with the facts of the last."""
    if not (documents := found.documents):
        raise nothing_to_code(found)
    if len({document.patient_id for document in documents}) > 1:
        raise InvalidInputError("The document holds the messages of more than one patient.")
    text = "\n\n".join(document.text for document in documents)
    check_length(len(text))
    warnings = [*(document.warning for document in documents), *found.skipped]
    return msgspec.structs.replace(
        documents[-1], text=text, warning=" ".join(dict.fromkeys(filter(None, warnings)))
    )


def with_text(found: DocumentList) -> DocumentList:
    """`found`, unless none of its documents holds any text."""
    if not found.documents:
        raise nothing_to_code(found)
    if not any(document.text.strip() for document in found.documents):
        raise InvalidInputError("The document holds no text.")
    return found


def nothing_to_code(found: DocumentList) -> InvalidInputError:
    """The error for an HL7 file whose messages were all left out."""
    return InvalidInputError(" ".join(found.skipped[:_REASONS_GIVEN]))


def _read_embedded(data: bytes, content_type: str) -> Document:
    return as_one(read_documents(data, content_type))


def _read_text(data: bytes, content_type: str) -> Document:
    check_length((len(data) - 4) // 4)
    return Document(decode(data, content_type))


def _read_markdown(data: bytes, content_type: str) -> Document:
    return Document(without_struck_markdown(_read_text(data, content_type).text), "markdown")


def _read_html(data: bytes, content_type: str) -> Document:
    from lxml import etree
    from w3lib.encoding import html_body_declared_encoding, html_to_unicode

    from dxlens.documents.struck_html import StruckElements

    if "charset" in content_type.lower() or html_body_declared_encoding(data):
        _, markup = html_to_unicode(content_type, data)
    else:
        markup = decode(data, "")

    def parse(target: object) -> Any:
        # The HTML parser reads no DTD, so it neither expands nor fetches an entity.
        parser = etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True)
        return etree.fromstring(markup.encode(), parser)

    struck = parse(StruckElements()) if "line-through" in markup.lower() else ()
    return Document(parse(HtmlText(struck)), "html")


def _read_rtf(data: bytes, content_type: str) -> Document:
    from striprtf.striprtf import rtf_to_text

    from dxlens.documents.struck_rtf import without_struck_text

    codec = charset_of(content_type) or ("cp1252" if data[:1] == b"{" else detect_encoding(data))
    rtf = data.decode(codec, "replace").lstrip("\ufeff \t\r\n")
    if not rtf.startswith("{\\rtf"):
        raise InvalidInputError("The document is not RTF.")
    text = rtf_rows(rtf_to_text(without_struck_text(rtf), errors="replace"))
    # RTF writes a character beyond the basic plane as two surrogates.
    return Document(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), "rtf")


def _read_pdf(data: bytes, content_type: str) -> Document:
    import pypdfium2

    from dxlens.documents.struck_pdf import page_text

    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError:
        raise InvalidInputError("The PDF is damaged, or needs a password.") from None
    pages, length = [], 0
    with document:
        for page in document:
            pages.append(page_text(page))
            page.close()
            length += len(pages[-1])
            check_length(length)
    blank = sum(not text.strip() for text in pages)
    if blank == len(pages):
        raise InvalidInputError("The PDF holds no text. A scan needs OCR first.")
    warning = f"{blank} of the PDF's {len(pages)} pages hold no text, and may be scans."
    return Document("\n".join(pages), "pdf", warning if blank else "")


def _read_docx(data: bytes, content_type: str) -> Document:
    from dxlens.documents.word import read_docx

    return read_docx(data, _read_embedded)


def _read_ccda(data: bytes, content_type: str) -> Document:
    from dxlens.documents.ccda import read_ccda

    return read_ccda(data, charset_of(content_type), _read_embedded)


_READERS: dict[DocumentFormat, Callable[[bytes, str], Document]] = {
    "text": _read_text,
    "markdown": _read_markdown,
    "html": _read_html,
    "rtf": _read_rtf,
    "pdf": _read_pdf,
    "docx": _read_docx,
    "ccda": _read_ccda,
}
