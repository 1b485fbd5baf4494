"""Opens the files that NCHS and CMS publish, plain or gzipped."""

import gzip
import zlib
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

from dxlens.errors import InvalidInputError


def read_bytes(path: Path) -> bytes:
    content = path.read_bytes()
    if content.startswith(b"PK"):
        raise InvalidInputError(f"{path} is a zip archive. Unzip it, and name the file inside.")
    try:
        return gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InvalidInputError(f"{path} is cut short or damaged. Download it again.") from None


def read_text(path: Path) -> str:
    content = read_bytes(path)
    try:
        return content.decode(
            "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        )
    except UnicodeDecodeError:
        return content.decode("cp1252", errors="replace")


def read_xml(path: Path, root_tag: str, kind: str) -> Element:
    try:
        root = fromstring(read_bytes(path))
    except ParseError as error:
        raise InvalidInputError(f"{path} is not {kind} in XML: {error}.") from None
    if root.tag != root_tag:
        raise InvalidInputError(f"{path} is not {kind}: its root element is not {root_tag}.")
    return root


def text_of(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())
