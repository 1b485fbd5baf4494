"""Parses a caller's protobuf message within bounded memory."""

from typing import Any, TypeVar

from google.protobuf.message import DecodeError, Message

from dxlens.api import limits
from dxlens.errors import InvalidInputError, TooLargeError

M = TypeVar("M", bound=Message)

_SAFE_BYTES = 256 * 1024
_MOST_FIELDS = 16 * limits.MAX_BATCH_NOTES
_VARINT, _DELIMITED = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}


def parse(content: bytes, kind: type[M]) -> M:
    """Two bytes on the wire can take fifty in memory, so a large message is counted first."""
    try:
        if len(content) > _SAFE_BYTES:
            _count_fields(memoryview(content), kind.DESCRIPTOR, 0)
        return kind.FromString(content)
    except (DecodeError, LookupError):
        raise InvalidInputError(f"The request is not a {kind.DESCRIPTOR.name} message.") from None


def _count_fields(content: memoryview, kind: Any, count: int) -> int:
    position = 0
    while position < len(content):
        tag, position = _varint(content, position)
        if tag & 7 == _VARINT:
            _, position = _varint(content, position)
        elif tag & 7 == _DELIMITED:
            size, position = _varint(content, position)
            field = kind.fields_by_number.get(tag >> 3)
            if field is not None and field.message_type is not None:
                count = _count_fields(content[position:][:size], field.message_type, count)
            elif field is not None and field.is_packed:
                count += size
            position += size
        else:
            position += _FIXED_BYTES[tag & 7]
        count += 1
        if count > _MOST_FIELDS:
            raise TooLargeError(
                f"The request has too many items; the limit is {limits.MAX_BATCH_NOTES:,} notes."
            )
    return count


def _varint(content: memoryview, position: int) -> tuple[int, int]:
    value = 0
    for index in range(10):
        byte = content[position + index]
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, position + index + 1
    raise DecodeError
