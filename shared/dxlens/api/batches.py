"""A batch gets one result a note, in order. A bad note gets a `NoteError`, and the rest go on."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from dxlens.api.notes import Note, check_note
from dxlens.api.predictions import NoteError
from dxlens.errors import DxlensError, InvalidInputError

T = TypeVar("T")


class CheckedBatch:
    """`good` holds the notes to code. An item that is already a `NoteError` keeps its place."""

    def __init__(
        self, items: Iterable[Note | NoteError | str], check: Callable[[Note], None] = check_note
    ) -> None:
        if isinstance(items, str | bytes | Note):
            raise InvalidInputError("predict_batch takes a list of notes, not one text.")
        if isinstance(items, Mapping) or hasattr(items, "columns"):
            raise InvalidInputError(
                "predict_batch takes a list of notes, not a table. "
                "Use predict_frame, or pass the column of texts."
            )
        self.items = [_checked(item, check) for item in items]
        self.good = [item for item in self.items if isinstance(item, Note)]

    def results(self, answers: Iterable[T]) -> Iterator[T | NoteError]:
        """The answers to the good notes, with each error back in its place."""
        rest = iter(answers)
        return (next(rest) if isinstance(item, Note) else item for item in self.items)


def _checked(item: Note | NoteError | str, check: Callable[[Note], None]) -> Note | NoteError:
    if isinstance(item, NoteError):
        return item
    note = item if isinstance(item, Note) else Note(item)
    try:
        check(note)
    except DxlensError as error:
        return NoteError.of(note.id, error)
    return note
