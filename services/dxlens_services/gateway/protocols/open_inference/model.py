"""dxlens as the protocol sees it, on either transport: notes in one tensor, codes in others."""

import math
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from typing import Any

import msgspec

from dxlens.api.notes import Note
from dxlens.api.predictions import Code, NoteError, Prediction
from dxlens.api.statuses import error_of
from dxlens.api.validation import invalid
from dxlens.errors import InvalidInputError, NotFoundError
from dxlens_services.gateway.core import Gateway
from dxlens_services.gateway.protocols.open_inference.tensors import Tensor, check_count
from dxlens_services.runtime.calls import Call

NAME = "dxlens"
# JSON has no NaN.
NO_PROBABILITY = -1.0
_NOTE_PARAMETERS = ("top_k", "setting", "all_mentions", "date", "min_probability")
_OUTPUTS = {
    "prediction": ("BYTES", [-1]),
    "codes": ("BYTES", [-1, -1]),
    "probabilities": ("FP32", [-1, -1]),
}


class InferenceModel:
    def __init__(self, gateway: Gateway) -> None:
        self.gateway = gateway
        self.version = gateway.bundle.version
        self.server: dict[str, Any] = {
            "name": NAME,
            "version": version("dxlens"),
            "extensions": ["binary_tensor_data"],
        }

    def is_named(self, name: str, model_version: str) -> bool:
        return name == NAME and model_version in ("", self.version)

    def metadata(self, call: Call, name: str, model_version: str) -> dict[str, Any]:
        self.check(call, name, model_version)
        return {
            "name": NAME,
            "versions": [self.version],
            "platform": NAME,
            "inputs": [{"name": "text", "datatype": "BYTES", "shape": [-1]}],
            "outputs": [
                {"name": name, "datatype": datatype, "shape": shape}
                for name, (datatype, shape) in _OUTPUTS.items()
            ],
        }

    def check(self, call: Call, name: str, model_version: str) -> None:
        call.principal.require("predict")
        self.check_name(name, model_version)

    def check_name(self, name: str, model_version: str) -> None:
        if not self.is_named(name, model_version):
            raise NotFoundError(f"The one model here is {NAME}, version {self.version}.")

    async def infer(
        self,
        call: Call,
        request_id: str,
        inputs: Sequence[Tensor],
        parameters: Mapping[str, Any],
        wanted: Sequence[str],
    ) -> list[Prediction]:
        """The protocol has no error for one element, so a bad note fails the request."""
        if len(wanted) > len(_OUTPUTS) or not _OUTPUTS.keys() >= set(wanted):
            raise InvalidInputError(f"The outputs are {', '.join(_OUTPUTS)}.")
        predictions: list[Prediction] = []
        for result in await self.gateway.predict_batch(
            _notes(inputs, request_id, parameters), call
        ):
            if isinstance(result, NoteError):
                raise error_of(
                    result.error.code, f"text[{len(predictions)}]: {result.error.message}"
                )
            predictions.append(result)
        return predictions


def check_inputs(inputs: Sequence[Any]) -> None:
    """What can be refused before any data is read."""
    if sorted(tensor.name for tensor in inputs) not in (["text"], ["id", "text"]):
        raise InvalidInputError("The inputs are `text` and, if you like, `id`.")
    for tensor in inputs:
        if tensor.datatype != "BYTES":
            raise InvalidInputError("An input's datatype must be BYTES.")
        if len(tensor.shape) > 2 or any(size < 0 for size in tensor.shape):
            raise InvalidInputError("An input's shape must be [notes] or [notes, 1].")
        check_count(math.prod(tensor.shape))


def outputs_of(predictions: list[Prediction], wanted: Sequence[str]) -> list[Tensor]:
    rows = [[code for code in each.codes if code.suggested] for each in predictions]
    width = max([1, *map(len, rows)])

    def table(cell: Callable[[Code], Any], padding: Any) -> tuple[list[int], list[Any]]:
        padded = ([*map(cell, row), *[padding] * (width - len(row))] for row in rows)
        return [len(rows), width], [value for row in padded for value in row]

    makers = {
        "prediction": lambda: ([len(rows)], [msgspec.json.encode(p).decode() for p in predictions]),
        "codes": lambda: table(lambda code: code.code, ""),
        "probabilities": lambda: table(_probability, NO_PROBABILITY),
    }
    return [Tensor(name, _OUTPUTS[name][0], *makers[name]()) for name in wanted or _OUTPUTS]


def _probability(code: Code) -> float:
    return NO_PROBABILITY if code.probability is None else code.probability


def _notes(inputs: Sequence[Tensor], request_id: str, parameters: Mapping[str, Any]) -> list[Note]:
    if any(len(tensor.data) != math.prod(tensor.shape) for tensor in inputs):
        raise InvalidInputError("An input's data does not fit its shape.")
    columns = {tensor.name: tensor.data for tensor in inputs}
    texts = columns["text"]
    ids = columns.get("id", [request_id] * len(texts))
    if len(ids) != len(texts):
        raise InvalidInputError("`id` and `text` differ in length.")
    # Clients add parameters of their own, so unknown ones are passed over.
    options = {name: parameters[name] for name in _NOTE_PARAMETERS if name in parameters}
    try:
        like = msgspec.convert({"text": "", **options}, Note)
    except msgspec.ValidationError as error:
        raise invalid(error, Note) from None
    return [
        msgspec.structs.replace(like, text=text, id=id) for text, id in zip(texts, ids, strict=True)
    ]
