"""Decodes /v1 requests in memory that is bounded by their size, with errors that quote nothing."""

import re
from collections.abc import Hashable
from functools import cache, reduce
from operator import or_
from types import GenericAlias, UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin

import msgspec

from dxlens.api import limits
from dxlens.api.facts import check_diagnoses
from dxlens.api.notes import Note
from dxlens.api.predictions import NoteError
from dxlens.api.validation import invalid
from dxlens.errors import DxlensError, InvalidInputError, TooLargeError
from dxlens_services.gateway.protocols.json_size import check_values

T = TypeVar("T")

_HIGH, _LOW = rb"\\u[dD][89abAB]\w\w", rb"\\u[dD][c-fC-F]\w\w"
_HALF_PAIR = re.compile(b"%s(?!%s)|%s(?<!%s%s)" % (_HIGH, _LOW, _LOW, _HIGH, _LOW))
_MOST_HALVES = 100_000
# Strings and separators. The largest encounter has a tenth as many.
_MOST_TOKENS = 200_000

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


def decode(content: bytes | msgspec.Raw, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(content, type=kind)
    except msgspec.DecodeError as error:
        raise invalid(error, kind) from None
    except UnicodeDecodeError:
        raise InvalidInputError("The request is not UTF-8.") from None
    except RecursionError:
        raise InvalidInputError("The request is nested too deeply.") from None


def decode_request(content: bytes | msgspec.Raw, kind: type[T]) -> T:
    """A /v1 request, where null means a field's default and 5.0 means 5."""
    check_values(content, _MOST_TOKENS)
    try:
        return msgspec.json.decode(content, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        lenient = decode(content, _lenient(cast(Hashable, kind)))
    try:
        return msgspec.convert(msgspec.to_builtins(lenient), kind, strict=False)
    except msgspec.ValidationError as error:
        raise invalid(error, kind) from None


@cache
def _lenient(kind: Any) -> Any:
    """The type, taking a float for an int, and null for each optional field, which it omits."""
    if kind is int:
        return int | float
    if get_origin(kind) is list:
        return GenericAlias(list, _lenient(get_args(kind)[0]))
    if get_origin(kind) in (Union, UnionType):
        return reduce(or_, map(_lenient, get_args(kind)))
    if not hasattr(kind, "__struct_fields__"):
        return kind
    fields = [
        (each.name, _lenient(each.type))
        if each.required
        else (each.name, _lenient(each.type) | None, None)
        for each in msgspec.structs.fields(kind)
    ]
    return msgspec.defstruct(kind.__name__, fields, omit_defaults=True, forbid_unknown_fields=True)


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
        note = decode_request(item, Note)
        # Checked here, so that a batch never holds many lists that are over the limit.
        check_diagnoses(note.billed or [], "billed")
        return note
    except DxlensError as error:
        return NoteError.of(_id_of(item), error)


def _id_of(item: msgspec.Raw) -> str:
    try:
        return decode(item, _Named).id
    except InvalidInputError:
        return ""
