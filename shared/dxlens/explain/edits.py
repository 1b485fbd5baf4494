"""Edits to an encounter's notes, and the way back to the original offsets."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from dxlens.api.encounters import EncounterRequest


class Edit(NamedTuple):
    """Replaces `start:end` of a note by `added`. A deletion adds nothing.

    note: its place in the request. Text is only ever added at a note's end.
    """

    note: int
    start: int
    end: int
    added: str = ""


class EditedText:
    """One note after its edits, which may overlap."""

    def __init__(self, original: str, edits: Iterable[Edit]) -> None:
        self._original_length = len(original)
        # Where each piece that is kept starts: in the edited text, and in the original.
        self._starts, self._origins = [0], [0]
        pieces, added = [], ""
        for edit in sorted(edits):
            pieces.append(original[self._origins[-1] : edit.start])
            self._starts.append(self._starts[-1] + len(pieces[-1]))
            self._origins.append(max(edit.end, self._origins[-1]))
            added += edit.added
        # The scoring steps take no empty note.
        self.text = "".join([*pieces, original[self._origins[-1] :], added]) or " "

    def original_span(self, start: int, end: int) -> tuple[int, int] | None:
        """Where these characters stood, or None if they were added."""
        first, last = self._origin(start), self._origin(end - 1)
        return (first, last + 1) if last < self._original_length else None

    def _origin(self, offset: int) -> int:
        piece = bisect_right(self._starts, offset) - 1
        return self._origins[piece] + offset - self._starts[piece]


def apply_edits(
    request: EncounterRequest, edits: list[Edit]
) -> tuple[EncounterRequest, list[EditedText]]:
    texts = [
        EditedText(note.text, (edit for edit in edits if edit.note == place))
        for place, note in enumerate(request.notes)
    ]
    notes = [replace(note, text=new.text) for note, new in zip(request.notes, texts, strict=True)]
    return replace(request, notes=notes), texts


def merged(deletions: Iterable[Edit], request: EncounterRequest) -> list[Edit]:
    """In order, and joined where they overlap or only white space parts them."""
    joined: list[Edit] = []
    for edit in sorted(deletions):
        last = joined[-1] if joined and joined[-1].note == edit.note else None
        if last and not request.notes[edit.note].text[last.end : edit.start].strip(" "):
            joined[-1] = last._replace(end=max(last.end, edit.end))
        else:
            joined.append(edit)
    return joined
