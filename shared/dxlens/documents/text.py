"""Plain text and Markdown."""

import codecs
import re
from email.message import Message

from dxlens.api import limits
from dxlens.errors import InvalidInputError, TooLargeError, UnsupportedMediaError
from dxlens.io.encodings import detect_encoding

# Python knows these as encodings, but they are no charsets, and two take quadratic time.
_NOT_CHARSETS = ("idna", "punycode", "raw-unicode-escape", "unicode-escape", "undefined")
_STRUCK = re.compile(r"(?<!~)~~(?![~\s])(?:(?!~~|\n\s*\n).){1,5000}(?<!\s)~~", re.DOTALL)


def charset_of(content_type: str) -> str | None:
    """The codec that a content type names, if it names one."""
    if "charset" not in content_type.lower():
        return None
    header = Message()
    header["content-type"] = content_type[:200]
    try:
        codec = codecs.lookup(header.get_content_charset() or "utf-8").name
        if codec in _NOT_CHARSETS:
            raise LookupError
        b"\0\0\0\0".decode(codec)
    except (LookupError, ValueError):
        raise UnsupportedMediaError("The document's charset is not a known encoding.") from None
    return codec


def decode(data: bytes, content_type: str) -> str:
    try:
        # ASCII is the common case, and needs no detector loaded.
        codec = charset_of(content_type) or ("ascii" if data.isascii() else detect_encoding(data))
        text = data.decode("utf_8_sig" if codec == "utf-8" else codec)
        if "\0" in text:
            raise UnicodeError
    except UnicodeError:
        raise InvalidInputError(
            "The document is not text, or does not fit its charset. Unless that is UTF-8, UTF-16 "
            "or cp1252, name it in the content type or with --encoding."
        ) from None
    return text


def without_struck_markdown(text: str) -> str:
    """Spaces stand in for `~~struck text~~`, so offsets still match the file."""
    return _STRUCK.sub(lambda struck: " " * len(struck[0]), text)


def check_length(characters: int) -> None:
    if characters > limits.MAX_NOTE_CHARACTERS:
        raise TooLargeError(
            f"The document's text is over the limit of {limits.MAX_NOTE_CHARACTERS:,} characters."
        )
