"""Decodes /v1 requests in memory that is bounded by their size, with errors that quote nothing."""

import re
from typing import Any, TypeVar

import msgspec

from dxlens.api import limits
from dxlens.api.explanations import ExplanationRequest
from dxlens.api.notes import Note
from dxlens.api.predictions import NoteError
from dxlens.api.validation import invalid
from dxlens.errors import InvalidInputError, TooLargeError

T = TypeVar("T")

_HIGH, _LOW = rb"\\u[dD][89abAB]\w\w", rb"\\u[dD][c-fC-F]\w\w"
_HALF_PAIR = re.compile(b"%s(?!%s)|%s(?<!%s%s)" % (_HIGH, _LOW, _LOW, _HIGH, _LOW))
_MOST_HALVES = 100_000

# A list would keep every item of `[0,0,0,...]`. A struct read from an array skips its surplus.
_FirstNotes: Any = msgspec.defstruct(
    "array",
    [(f"note_{place}", msgspec.Raw, msgspec.Raw()) for place in range(limits.MAX_BATCH_NOTES + 1)],
    array_like=True,
)


class _Batch(msgspec.Struct, forbid_unknown_fields=True):
    notes: _FirstNotes


class _Named(msgspec.Struct):
    id: str = ""


def _loosened(kind: Any) -> Any:
    """Takes null for a default, and 5.0 for 5, since JSON has one kind of number."""
    fields = [
        (field.name, (int | float if field.type is int else field.type) | None, None)
        for field in msgspec.structs.fields(kind)
        if not field.required
    ]
    return msgspec.defstruct(kind.__name__, fields, bases=(kind,))


_LOOSE: dict[Any, Any] = {kind: _loosened(kind) for kind in (Note, ExplanationRequest)}


def decode(content: bytes | msgspec.Raw, kind: type[T]) -> T:
    try:
        try:
            return msgspec.json.decode(content, type=kind)
        except msgspec.ValidationError:
            if kind not in _LOOSE:
                raise
        fields = msgspec.structs.asdict(msgspec.json.decode(content, type=_LOOSE[kind]))
        given = {name: value for name, value in fields.items() if value is not None}
        return msgspec.convert(given, kind, strict=False)
    except msgspec.DecodeError as error:
        raise invalid(error, kind) from None
    except UnicodeDecodeError:
        raise InvalidInputError("The request is not UTF-8.") from None
    except RecursionError:
        raise InvalidInputError("The request is nested too deeply.") from None


def decode_batch(content: bytes) -> list[Note | NoteError]:
    try:
        batch = decode(content, _Batch)
    except InvalidInputError:
        # Half a surrogate pair stops the whole parse. A byte that is not UTF-8 fails only its note.
        marked, count = _HALF_PAIR.subn(b"\xff", content.replace(rb"\\", rb"\u005c"), _MOST_HALVES)
        if not count:
            raise
        batch = decode(marked, _Batch)
    items = msgspec.structs.astuple(batch.notes)
    if items[-1]:
        raise TooLargeError(f"The request has more than {limits.MAX_BATCH_NOTES:,} notes.")
    return [_note(item) for item in items if item]


def _note(item: msgspec.Raw) -> Note | NoteError:
    try:
        return decode(item, Note)
    except InvalidInputError as error:
        return NoteError.of(_id_of(item), error)


def _id_of(item: msgspec.Raw) -> str:
    try:
        return decode(item, _Named).id
    except InvalidInputError:
        return ""
