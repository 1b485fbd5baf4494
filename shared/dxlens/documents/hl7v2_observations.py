"""The text of an HL7 v2 report, from its OBX segments and the comments on them."""

import binascii
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from dxlens.api.markup import markup_of
from dxlens.documents.facts import ReadEmbedded
from dxlens.documents.hl7v2_syntax import Segment
from dxlens.errors import InvalidInputError, UnsupportedMediaError

# OBX-11: deleted, sent for the wrong patient, not obtained, pending, not asked, order detail only.
_NOT_RESULTS = ("D", "W", "X", "I", "N", "O")
_FREE_TEXT = ("TX", "FT", "ST", "")
_CODED = ("CE", "CWE", "CNE", "CF")
_NUMBERS = ("NM", "SN")
_LINE_NUMBER = re.compile(r"[\s#]*\d+$")
_EMBEDDED_TYPES = {"html": "text/html", "htm": "text/html", "pdf": "application/pdf"}
_NOT_TEXT = ("im", "image", "au", "audio", "si", "video")
# A PDF, a DOCX and RTF.
_DOCUMENT_STARTS = (b"%PDF-", b"PK\x03\x04\x14\x00\x06\x00", b"{\\rtf")


@dataclass
class _Block:
    """The consecutive lines of one observation, and the comments that follow any of them."""

    label: str
    kind: str
    lines: list[Segment] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)


class ReportText:
    """`warnings` collects what the text lacks."""

    def __init__(self, read_embedded: ReadEmbedded) -> None:
        self._read_embedded = read_embedded
        self.warnings: list[str] = []

    def of(self, segments: list[Segment]) -> str:
        blocks = _blocks(segments)
        # The label of a report's only text is its title, which often names what was looked for.
        headed = len({block.label for block in blocks if block.lines}) > 1
        parts: list[str] = []
        for block in blocks:
            text = self._text(block).strip("\r\n")
            is_value = block.kind not in ("TX", "FT", "ED") and len(block.lines) == 1
            if text.strip() and block.label and (is_value or headed):
                gap = "\n" if "\n" in text else " "
                text = f"{block.label.rstrip(': ')}:{gap}{text}"
            parts += text, "\n".join(block.comments)
        return "\n\n".join(part for part in parts if part.strip())

    def _text(self, block: _Block) -> str:
        if block.kind == "ED":
            return "\n\n".join(self._embedded(*each) for each in self._files(block.lines))
        if block.kind == "RP":
            self.warnings.append("The message links to a document, and dxlens fetches none.")
        if block.kind not in _FREE_TEXT:
            return "; ".join(filter(None, map(_value, block.lines)))
        lines = [line.text(5) for line in block.lines]
        if markup := markup_of(text := "\n".join(lines)):
            # RTF is cut anywhere, and its own line ends mean nothing.
            text = "".join(lines) if markup == "RTF" else text
            return self._embedded(text.encode(), "text/plain; charset=utf-8")
        return text

    def _embedded(self, data: bytes, content_type: str) -> str:
        try:
            document = self._read_embedded(data, content_type)
        except (InvalidInputError, UnsupportedMediaError) as error:
            self.warnings.append(f"An embedded document was not read: {error}")
            return ""
        if document.warning:
            self.warnings.append(document.warning)
        return document.text

    def _files(self, lines: list[Segment]) -> Iterator[tuple[bytes, str]]:
        """A large file comes in pieces, which need not end with a group of four base64 digits."""
        pieces: list[bytes] = []
        content_type = carried = ""
        for parts in (parts for line in lines for parts in line.repetitions(5)):
            _, kind, subtype, encoding, *rest = [*parts, "", "", "", ""][: max(5, len(parts))]
            # Senders leave out the first components, but the data always comes last.
            data = "^".join(rest) if len(parts) >= 5 else parts[-1]
            if len(parts) < 5:
                encoding = "" if data.lower() in ("base64", "hex", "a") else "base64"
            if not (data and encoding):
                continue
            try:
                piece, carried = _decoded(carried + data, encoding.lower())
            except ValueError:
                self.warnings.append("An embedded document was not read: its encoding is damaged.")
                return
            if pieces and piece.startswith(_DOCUMENT_STARTS):
                yield b"".join(pieces), content_type
                pieces = []
            if not pieces:
                content_type = _content_type(kind.lower(), subtype.lower(), encoding.lower())
            pieces.append(piece)
        if pieces:
            tail = binascii.a2b_base64(carried + "==") if len(carried) > 1 else b""
            yield b"".join(pieces) + tail, content_type


def _blocks(segments: list[Segment]) -> list[_Block]:
    corrected = {_identity(s) for s in segments if s.name == "OBX" and s.value(11) == "C"}
    blocks, skipping = [_Block("", "")], False
    for segment in segments:
        if segment.name == "NTE":
            if not skipping:
                blocks[-1].comments.append(segment.text(3))
            continue
        status = segment.value(11)
        is_replaced = bool(corrected) and status != "C" and _identity(segment) in corrected
        if skipping := status in _NOT_RESULTS or is_replaced:
            continue
        label, kind, last = segment.value(3, 2), segment.value(2).upper(), blocks[-1]
        is_text = kind in _FREE_TEXT and last.kind in _FREE_TEXT
        # Some senders number each line in its label.
        same_label = label == last.label or (is_text and _is_next_line(label, last.label))
        if not (last.lines and same_label and (is_text or kind == last.kind)):
            blocks.append(_Block(label, kind))
        blocks[-1].lines.append(segment)
    return blocks


def _is_next_line(label: str, before: str) -> bool:
    stem = _LINE_NUMBER.sub("", label[-200:])
    return not label or ("line" in stem.lower() and stem == _LINE_NUMBER.sub("", before[-200:]))


def _identity(observation: Segment) -> tuple[str, str, str]:
    """A correction replaces the value with its identifier and sub-id. Lines of text share those."""
    line = observation.raw(1) if observation.value(2) in (*_FREE_TEXT, "ED") else ""
    return observation.value(3), observation.raw(4), line


def _value(observation: Segment) -> str:
    kind, repetitions = observation.value(2).upper(), observation.repetitions(5)
    if kind in _CODED:
        # The wording, or else the original text. A bare code means nothing without its system.
        texts = (next(filter(None, parts[1:2] + parts[8:9]), "") for parts in repetitions)
        bare = (parts[0] for parts in repetitions if len(parts) == 1)
        return ", ".join(filter(None, (*texts, *bare)))
    if kind in _NUMBERS and (number := ", ".join(map("".join, repetitions))):
        return f"{number} {observation.value(6)}".rstrip()
    return ""


def _decoded(data: str, encoding: str) -> tuple[bytes, str]:
    """The bytes, and the digits that are left for the next piece."""
    if encoding == "hex":
        return bytes.fromhex(data), ""
    if encoding != "base64":
        return data.encode() + b"\n", ""
    digits = "".join(data.split())
    whole = len(digits) - len(digits) % 4
    return binascii.a2b_base64(digits[:whole], strict_mode=True), digits[whole:]


def _content_type(kind: str, subtype: str, encoding: str) -> str:
    if kind in _NOT_TEXT:
        return "image/any"
    charset = "" if encoding in ("hex", "base64") else "; charset=utf-8"
    return _EMBEDDED_TYPES.get(subtype.rpartition("/")[2], "text/plain") + charset
