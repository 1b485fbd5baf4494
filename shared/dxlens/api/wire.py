"""Conversion between the API's Python types and their protobuf messages."""

from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar, get_args, get_origin

import msgspec
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message

from dxlens.api import limits
from dxlens.api.validation import invalid
from dxlens.errors import TooLargeError

M = TypeVar("M", bound=Message)
S = TypeVar("S", bound=msgspec.Struct)

# proto3 cannot tell an empty `billed` from none, so the messages have this field beside it.
_NOTHING_BILLED = "nothing_billed"
_LONGEST_LIST = max(limits.MAX_BATCH_NOTES, limits.MAX_CLAIM_CODES)


def to_message(value: msgspec.Struct, kind: type[M]) -> M:
    fields = msgspec.to_builtins(value, builtin_types=(bytes,))
    if fields.get("billed") == []:
        fields[_NOTHING_BILLED] = True
    return kind(**fields)


def from_request(message: Message, kind: type[S]) -> S:
    """Read a request. A field that is unset takes its default, as over HTTP."""
    fields = _set_fields(message)
    if fields.pop(_NOTHING_BILLED, False):
        fields.setdefault("billed", [])
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        raise invalid(error, kind) from None


def from_response(message: Message, kind: type[S]) -> S:
    return _reader(message.DESCRIPTOR, kind)(message)


def _set_fields(message: Message) -> dict[str, Any]:
    fields = _required_fields(message.DESCRIPTOR).copy()
    for field, value in message.ListFields():
        if field.is_repeated:
            if len(value) > _LONGEST_LIST:
                raise TooLargeError(
                    f"The request has {len(value):,} {field.name}; the limit is {_LONGEST_LIST:,}."
                )
            value = list(map(_set_fields, value)) if field.message_type else value[:]
        elif field.message_type:
            value = _set_fields(value)
        fields[field.name] = value
    return fields


@cache
def _required_fields(descriptor: Descriptor) -> dict[str, Any]:
    """proto3 sends no empty field. The checks name an empty one better than a missing one."""
    empty = {"text": "", "notes": (), "codes": (), "code": ""}
    return {name: value for name, value in empty.items() if name in descriptor.fields_by_name}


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
