"""The forms that a result can leave in. It is encoded where it is made, off a busy process."""

from collections.abc import Callable
from typing import Any, Literal

import msgspec

from dxlens.api.predictions import NoteError, Prediction
from dxlens.api.wire import to_message
from dxlens.v1 import predictions_pb2

Form = Literal["struct", "json", "protobuf"]


def _as_protobuf(result: Prediction | NoteError) -> bytes:
    return to_message(result, predictions_pb2.Prediction).SerializeToString()


ENCODERS: dict[Form, Callable[[Prediction | NoteError], Any]] = {
    "struct": lambda result: result,
    "json": msgspec.json.Encoder().encode,
    "protobuf": _as_protobuf,
}
