"""Tensors of strings and of floats, and their raw form."""

import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

from dxlens.api import limits
from dxlens.errors import InvalidInputError, TooLargeError

_LENGTH = struct.Struct("<I")


class Tensor(NamedTuple):
    """`data` is flat and row-major: str for BYTES, float for FP32."""

    name: str
    datatype: str
    shape: Sequence[int]
    data: Sequence[Any]


def strings_of(items: Sequence[bytes] | Sequence[memoryview]) -> list[str]:
    try:
        return [str(item, "utf-8") for item in items]
    except UnicodeError:
        raise InvalidInputError("An input is not UTF-8 text.") from None


def unpack_strings(raw: bytes | memoryview) -> list[str]:
    view, position = memoryview(raw), 0
    items: list[memoryview] = []
    while position < len(view):
        start = position + _LENGTH.size
        position = start + int.from_bytes(view[position:start], "little")
        if position > len(view):
            raise InvalidInputError("An input's raw data ends inside a string.")
        items.append(view[start:position])
        check_count(len(items))
    return strings_of(items)


def pack(tensor: Tensor) -> bytes:
    if tensor.datatype == "FP32":
        return struct.pack(f"<{len(tensor.data)}f", *tensor.data)
    return b"".join(_LENGTH.pack(len(item)) + item for item in map(str.encode, tensor.data))


def check_count(elements: int) -> None:
    if elements > limits.MAX_BATCH_NOTES:
        raise TooLargeError(f"An input has more than {limits.MAX_BATCH_NOTES:,} notes.")
