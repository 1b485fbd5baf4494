"""Conversion between the API's Python types and their protobuf messages."""

from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar, get_args, get_origin

import msgspec
from google.protobuf.descriptor import Descriptor, FieldDescriptor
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
        raise invalid(error, kind) from None


def from_response(message: Message, kind: type[S]) -> S:
    return _reader(message.DESCRIPTOR, kind)(message)


def invalid(error: msgspec.MsgspecError, kind: Any) -> InvalidInputError:
    """Word a decoding failure. msgspec quotes unknown names and values, which may be a note."""
    cause, marker, where = str(error).rpartition(" - at `$")
    if not marker:
        cause, where = where, ""
    if cause.startswith("Object contains unknown field"):
        known = ", ".join(kind.__struct_encode_fields__)
        return InvalidInputError(f"The request has an unknown field. The known ones are {known}.")
    if cause.startswith("Invalid enum value"):
        cause = "Not one of the allowed values"
    place = f" at `{where.lstrip('.')}" if where else ""
    return InvalidInputError(f"The request is not valid: {cause}{place}.")


@cache
def _reader(descriptor: Descriptor, kind: type[msgspec.Struct]) -> Callable[[Any], Any]:
    """Work out once how to read a message, since reflection on every one is three times slower."""
    fields = [(descriptor.fields_by_name[f.name], f.type) for f in msgspec.structs.fields(kind)]
    names = kind.__struct_fields__
    values_of = attrgetter(*names) if len(names) > 1 else lambda m: [getattr(m, n) for n in names]
    optional = [
        (place, field.name) for place, (field, _) in enumerate(fields) if field.has_presence
    ]
    converters = [(place, _converter(*field)) for place, field in enumerate(fields)]
    nested = [(place, convert) for place, convert in converters if convert]

    def read(message: Any) -> Any:
        values = list(values_of(message))
        for place, name in optional:
            if not message.HasField(name):
                values[place] = None
        for place, convert in nested:
            if values[place] is not None:
                values[place] = convert(values[place])
        return kind(*values)

    return read


def _converter(field: FieldDescriptor, annotation: Any) -> Callable[[Any], Any] | None:
    """A slice is the quickest way to the items of a repeated field."""
    container = get_origin(annotation)
    if container is dict:
        return dict
    if field.message_type is None:
        return (lambda items: container(items[:])) if field.is_repeated else None
    read = _reader(field.message_type, (get_args(annotation) or [annotation])[0])
    return (lambda items: container(map(read, items[:]))) if field.is_repeated else read
