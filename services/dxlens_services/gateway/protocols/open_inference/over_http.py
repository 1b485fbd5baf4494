"""The protocol's REST form, with Triton's binary tensor extension."""

from typing import Annotated, Any

import msgspec
from starlette.responses import Response

from dxlens.api import limits
from dxlens.api.predictions import Prediction
from dxlens.errors import DxlensError, InvalidInputError, NotFoundError, UnavailableError
from dxlens_services.gateway.protocols.json_requests import decode
from dxlens_services.gateway.protocols.json_size import check_values
from dxlens_services.gateway.protocols.open_inference import tensors
from dxlens_services.gateway.protocols.open_inference.model import (
    NAME,
    InferenceModel,
    check_inputs,
    outputs_of,
)
from dxlens_services.gateway.protocols.open_inference.tensors import Tensor
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.http import JSON, Request, Route, json_response
from dxlens_services.runtime.offloading import runner_for

_JSON_LENGTH = "inference-header-content-length"
_Parameters = dict[str, str | int | float | bool | None]


class _Input(msgspec.Struct):
    name: str
    datatype: str
    shape: list[int]
    parameters: _Parameters | None = None
    data: list[str | list[str]] = []


class _Output(msgspec.Struct):
    name: str
    parameters: _Parameters | None = None


class _InferRequest(msgspec.Struct):
    inputs: list[_Input]
    id: Annotated[str, msgspec.Meta(max_length=limits.MAX_ID_CHARACTERS)] | None = None
    parameters: _Parameters | None = None
    outputs: list[_Output] | None = None


def inference_routes(model: InferenceModel) -> list[Route]:
    async def live(request: Request, call: Call) -> Response:
        return json_response({"live": True})

    async def ready(request: Request, call: Call) -> Response:
        if request.path_params:
            model.check_name(*_named(request))
        if not model.gateway.is_ready():
            raise UnavailableError("The service is not ready.")
        return json_response({"name": NAME, "ready": True})

    async def server(request: Request, call: Call) -> Response:
        return json_response(model.server)

    async def metadata(request: Request, call: Call) -> Response:
        return json_response(model.metadata(call, *_named(request)))

    async def infer(request: Request, call: Call) -> Response:
        model.check(call, *_named(request))
        body = await request.body()
        run = runner_for(len(body))
        asked, inputs = await run(_read, body, call.headers.get(_JSON_LENGTH))
        wanted = [output.name for output in asked.outputs or ()]
        predictions = await model.infer(
            call, asked.id or "", inputs, asked.parameters or {}, wanted
        )
        return await run(_answer, asked, predictions, wanted, model.version)

    async def unknown(request: Request, call: Call) -> Response:
        raise NotFoundError("Only the core protocol and the binary tensor extension are served.")

    found = [
        Route("GET", "/v2", "ServerMetadata", server, public=True),
        Route("GET", "/v2/health/live", "ServerLive", live, public=True),
        Route("GET", "/v2/health/ready", "ServerReady", ready, public=True),
    ]
    for path in ("/v2/models/{name}", "/v2/models/{name}/versions/{version}"):
        found += [
            Route("GET", path, "ModelMetadata", metadata),
            Route("GET", f"{path}/ready", "ModelReady", ready, public=True),
            Route("POST", f"{path}/infer", "ModelInfer", infer),
        ]
    found += (Route(verb, "/v2/{rest:path}", "unknown", unknown, True) for verb in ("GET", "POST"))
    return [route._replace(render_error=_render_error) for route in found]


def _named(request: Request) -> tuple[str, str]:
    return request.path_params["name"], request.path_params.get("version", "")


def _render_error(error: DxlensError) -> tuple[bytes, str]:
    return msgspec.json.encode({"error": str(error)}), JSON


def _read(body: bytes, json_length: str | None) -> tuple[_InferRequest, list[Tensor]]:
    position = len(body) if json_length is None else _size(json_length, len(body))
    json = body[:position]
    check_values(json)
    request = decode(json, _InferRequest)
    check_inputs(request.inputs)
    inputs = []
    for given in request.inputs:
        size = (given.parameters or {}).get("binary_data_size")
        if size is None:
            data = [item for row in given.data for item in ([row] if isinstance(row, str) else row)]
        else:
            start, position = position, position + _size(str(size), len(body) - position)
            data = tensors.unpack_strings(memoryview(body)[start:position])
        inputs.append(Tensor(given.name, given.datatype, given.shape, data))
    return request, inputs


def _size(digits: str, most: int) -> int:
    if not (digits.isdecimal() and len(digits) < 12 and int(digits) <= most):
        raise InvalidInputError(
            "Inference-Header-Content-Length or binary_data_size does not fit the body."
        )
    return int(digits)


def _answer(
    request: _InferRequest, predictions: list[Prediction], wanted: list[str], version: str
) -> Response:
    all_binary = (request.parameters or {}).get("binary_data_output")
    binary = {
        o.name: (o.parameters or {}).get("binary_data", all_binary) for o in request.outputs or ()
    }
    outputs, raw = [], []
    for tensor in outputs_of(predictions, wanted):
        output: dict[str, Any] = tensor._asdict()
        if binary.get(tensor.name, all_binary):
            raw.append(tensors.pack(tensor))
            del output["data"]
            output["parameters"] = {"binary_data_size": len(raw[-1])}
        outputs.append(output)
    answer = {
        "model_name": NAME,
        "model_version": version,
        "id": request.id or "",
        "outputs": outputs,
    }
    if not raw:
        return json_response(answer)
    json = msgspec.json.encode(answer)
    headers = {_JSON_LENGTH: str(len(json))}
    return Response(b"".join([json, *raw]), 200, headers, "application/octet-stream")
