"""HL7 v2's segments, fields and escapes, as chapter 2 of the standard sets them out.

python-hl7 is not used: it drops the text after a stray backslash, and logs the field.
"""

import re
from collections.abc import Iterator

from dxlens.errors import InvalidInputError

_HEADER = re.compile(r"MSH([^\w\s])([^\w\s]{3,5})\1")
# The standard ends a segment with CR. Editors write LF, and sockets frame a message with VT and FS.
_LINE_END = re.compile(r"\r\n|[\r\n\x0b\x1c]")
_BATCH_SEGMENTS = ("FHS", "BHS", "BTS", "FTS")
_LINE_BREAKS = (".br", ".sp", ".ce")


class Delimiters:
    """The characters that a message's header chooses."""

    def __init__(self, field: str, others: str) -> None:
        self.field = field
        self.component, self.repetition, self.escape = others[0], others[1], others[2]
        self.subcomponent = others[3:4] or "&"
        self._named = {"F": field, "S": self.component, "R": self.repetition, "E": self.escape}
        self._named |= {"T": self.subcomponent, "P": others[4:] or "#"}
        mark = re.escape(self.escape)
        self._sequence = re.compile(
            rf"{mark}([FSRETPHN]|X(?:[0-9A-Fa-f]{{2}})+|[CM][0-9A-Fa-f]{{4,6}}|Z\w{{0,20}}"
            rf"|\.(?:br|sp|ce|fi|nf|in|ti|sk) ?[+-]?\d*){mark}"
        )
        self.segment_start = re.compile(rf"[A-Z][A-Z0-9]{{2}}{re.escape(field)}")

    def unescape(self, text: str) -> str:
        return self._sequence.sub(self._meaning, text) if self.escape in text else text

    def _meaning(self, match: re.Match[str]) -> str:
        sequence = match[1]
        if sequence[0] == "X":
            data = bytes.fromhex(sequence[1:])
            text = data.decode(errors="ignore")
            return text if len(text.encode()) == len(data) else data.decode("cp1252", "replace")
        if sequence.startswith(_LINE_BREAKS):
            return "\n"
        return " " if sequence.startswith(".sk") else self._named.get(sequence, "")


class Segment:
    """Fields count from 1, as in the standard: `pid.value(8)` is PID-8."""

    def __init__(self, line: str, delimiters: Delimiters) -> None:
        self.name = line[:3]
        self._delimiters = delimiters
        self._fields = line.split(delimiters.field)
        if self.name == "MSH":
            # MSH-1 is the field separator itself.
            self._fields.insert(1, delimiters.field)

    def raw(self, field: int) -> str:
        value = self._fields[field] if field < len(self._fields) else ""
        return "" if value == '""' else value

    def repetitions(self, field: int) -> list[list[str]]:
        """Each repetition's components, unescaped."""
        marks = self._delimiters
        return [
            [marks.unescape(part) for part in repetition.split(marks.component)]
            for repetition in self.raw(field).split(marks.repetition)
        ]

    def value(self, field: int, component: int = 1) -> str:
        """A component of the field's first repetition."""
        marks = self._delimiters
        parts = self.raw(field).partition(marks.repetition)[0].split(marks.component)
        return marks.unescape(parts[component - 1]).strip() if component <= len(parts) else ""

    def text(self, field: int) -> str:
        """A field of free text. A repetition is a new line, and senders leave ^ and & bare."""
        return self._delimiters.unescape(self.raw(field).replace(self._delimiters.repetition, "\n"))


def split_messages(text: str) -> Iterator[list[Segment]]:
    """Each message of a file or a batch, as its segments."""
    delimiters: Delimiters | None = None
    # A segment is the pieces of its line, since a document may run over thousands of them.
    segments: list[list[str]] = []
    for line in _LINE_END.split(text):
        bare = line.lstrip("\ufeff \t")
        if header := _HEADER.match(bare):
            if delimiters:
                yield [Segment("".join(pieces), delimiters) for pieces in segments]
            delimiters, segments = Delimiters(header[1], header[2]), [[bare]]
        elif not bare or (bare[:3] in _BATCH_SEGMENTS and not bare[3:4].isalnum()):
            continue
        elif delimiters is None:
            break
        elif bare.startswith("ADD" + delimiters.field):
            segments[-1].append(bare[4:])
        elif delimiters.segment_start.match(bare):
            segments.append([bare])
        else:
            # The sender left a line break of the note unescaped.
            segments[-1].append("\n" + line)
    if delimiters is None:
        raise InvalidInputError("The document is not HL7 v2, which starts with an MSH segment.")
    yield [Segment("".join(pieces), delimiters) for pieces in segments]
