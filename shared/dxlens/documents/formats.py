"""The text of an attachment, by its content type."""

import codecs
from collections.abc import Callable
from email.message import Message
from typing import Any, NamedTuple

from dxlens.api import limits
from dxlens.documents.layout import HtmlText, rtf_rows
from dxlens.errors import InvalidInputError, TooLargeError, UnsupportedMediaError

# Python knows these as encodings, but they are no charsets, and two take quadratic time.
_NOT_CHARSETS = ("idna", "punycode", "raw-unicode-escape", "unicode-escape", "undefined")


class Extract(NamedTuple):
    text: str
    warning: str = ""


def read_plain(data: bytes, content_type: str) -> Extract:
    try:
        codec = codecs.lookup(_parsed(content_type).get_content_charset("utf-8")).name
        if codec in _NOT_CHARSETS:
            raise LookupError
        return Extract(data.decode(codec))
    except UnicodeError:
        raise InvalidInputError(
            "The attachment does not fit its charset. Unless it is UTF-8, name it in contentType."
        ) from None
    except (LookupError, ValueError):
        raise UnsupportedMediaError("The attachment's charset is not known.") from None


def read_html(data: bytes, content_type: str) -> Extract:
    from lxml import etree
    from w3lib.encoding import html_to_unicode

    from dxlens.documents.struck_html import StruckElements

    _, markup = html_to_unicode(content_type, data)

    def parse(target: object) -> Any:
        # The HTML parser reads no DTD, so it neither expands nor fetches an entity.
        parser = etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True)
        return etree.fromstring(markup.encode(), parser)

    struck = parse(StruckElements()) if "line-through" in markup.lower() else ()
    return Extract(parse(HtmlText(struck)))


def read_rtf(data: bytes, content_type: str) -> Extract:
    from striprtf.striprtf import rtf_to_text

    from dxlens.documents.struck_rtf import without_struck_text

    if not data.lstrip().startswith(b"{\\rtf"):
        raise InvalidInputError("The attachment is not RTF.")
    rtf = without_struck_text(data.decode("cp1252", "replace"))
    text = rtf_rows(rtf_to_text(rtf, errors="replace"))
    # RTF writes a character beyond the basic plane as two surrogates.
    return Extract(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def read_pdf(data: bytes, content_type: str) -> Extract:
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
    return Extract("\n".join(pages), warning if blank else "")


READERS: dict[str, Callable[[bytes, str], Extract]] = {
    "text/plain": read_plain,
    "text/markdown": read_plain,
    "text/html": read_html,
    "application/xhtml": read_html,
    "application/xhtml+xml": read_html,
    "text/rtf": read_rtf,
    "application/rtf": read_rtf,
    "application/pdf": read_pdf,
}


def reader_of(content_type: str) -> Callable[[bytes, str], Extract]:
    reader = READERS.get(content_type.partition(";")[0].strip().lower())
    if reader is None:
        raise UnsupportedMediaError(
            f"The attachment's contentType is none of {', '.join(READERS)}."
        )
    return reader


def check_length(characters: int) -> None:
    if characters > limits.MAX_NOTE_CHARACTERS:
        raise TooLargeError(
            f"The attachment's text is over the limit of {limits.MAX_NOTE_CHARACTERS:,} characters."
        )


def _parsed(content_type: str) -> Message:
    header = Message()
    header["content-type"] = content_type[:200]
    return header
