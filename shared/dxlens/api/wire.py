"""Conversion between the API's Python types and their protobuf messages."""

from typing import Any, TypeVar

import msgspec
from google.protobuf.message import Message

from dxlens.errors import InvalidInputError

M = TypeVar("M", bound=Message)
S = TypeVar("S", bound=msgspec.Struct)


def to_message(value: msgspec.Struct, kind: type[M]) -> M:
    return kind(**msgspec.to_builtins(value))


def from_request(message: Message, kind: type[S]) -> S:
    """Read a flat request. A field that is unset takes its default, as over HTTP."""
    fields = {
        field.name: list(value) if field.is_repeated else value
        for field, value in message.ListFields()
    }
    if "text" in kind.__struct_fields__:
        fields.setdefault("text", "")
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        raise invalid(error) from None


def from_response(message: Message, kind: type[S]) -> S:
    return msgspec.convert(_as_builtins(message), kind)


def invalid(error: msgspec.MsgspecError) -> InvalidInputError:
    """Word a decoding failure. msgspec quotes unknown names and values, which may be a note."""
    cause, marker, where = str(error).rpartition(" - at `$")
    if not marker:
        cause, where = where, ""
    if cause.startswith("Object contains unknown field"):
        return InvalidInputError("The request has an unknown field.")
    if cause.startswith("Invalid enum value"):
        cause = "Not one of the allowed values"
    place = f" at `{where.lstrip('.')}" if where else ""
    return InvalidInputError(f"The request is not valid: {cause}{place}.")


def _as_builtins(message: Message) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if field.has_presence and not message.HasField(field.name):
            value = None
        elif field.message_type is None:
            value = list(value) if field.is_repeated else value
        elif field.message_type.GetOptions().map_entry:
            value = dict(value)
        elif field.is_repeated:
            value = [_as_builtins(item) for item in value]
        else:
            value = _as_builtins(value)
        fields[field.name] = value
    return fields
