"""Encodes a result in the process that made it, so that the one with the connection need not."""

from collections.abc import Callable
from typing import Any, Literal

import msgspec

from dxlens.api.predictions import NoteError, Prediction
from dxlens.api.wire import to_message
from dxlens.v1 import predictions_pb2

Encoding = Literal["struct", "json", "protobuf"]


def _as_protobuf(result: Prediction | NoteError) -> bytes:
    return to_message(result, predictions_pb2.Prediction).SerializeToString()


ENCODERS: dict[Encoding, Callable[[Prediction | NoteError], Any]] = {
    "struct": lambda result: result,
    "json": msgspec.json.Encoder().encode,
    "protobuf": _as_protobuf,
}
