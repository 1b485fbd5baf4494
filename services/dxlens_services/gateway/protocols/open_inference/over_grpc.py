"""The protocol's gRPC form."""

from typing import Any

from dxlens.api.generated import inference_pb2 as pb
from dxlens.api.predictions import Prediction
from dxlens.errors import InvalidInputError
from dxlens_services.gateway.protocols.open_inference import tensors
from dxlens_services.gateway.protocols.open_inference.model import (
    NAME,
    InferenceModel,
    check_inputs,
    outputs_of,
)
from dxlens_services.gateway.protocols.open_inference.tensors import Tensor
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.grpc_server import GrpcService, Rpc
from dxlens_services.runtime.offloading import runner_for


def inference_service(model: InferenceModel) -> GrpcService:
    async def live(request: pb.ServerLiveRequest, call: Call) -> pb.ServerLiveResponse:
        return pb.ServerLiveResponse(live=True)

    async def ready(request: pb.ServerReadyRequest, call: Call) -> pb.ServerReadyResponse:
        return pb.ServerReadyResponse(ready=model.gateway.is_ready())

    async def model_ready(request: pb.ModelReadyRequest, call: Call) -> pb.ModelReadyResponse:
        known = model.is_named(request.name, request.version)
        return pb.ModelReadyResponse(ready=known and model.gateway.is_ready())

    async def server(request: pb.ServerMetadataRequest, call: Call) -> pb.ServerMetadataResponse:
        return pb.ServerMetadataResponse(**model.server)

    async def metadata(request: pb.ModelMetadataRequest, call: Call) -> pb.ModelMetadataResponse:
        return pb.ModelMetadataResponse(**model.metadata(call, request.name, request.version))

    async def infer(request: pb.ModelInferRequest, call: Call) -> bytes:
        model.check(call, request.model_name, request.model_version)
        inputs = _inputs(request)
        parameters = {name: _value(parameter) for name, parameter in request.parameters.items()}
        wanted = [output.name for output in request.outputs]
        predictions = await model.infer(call, request.id, inputs, parameters, wanted)
        run = runner_for(sum(len(text) for tensor in inputs for text in tensor.data))
        return await run(_answer, request, predictions, wanted, model.version)

    methods = {
        "ServerLive": Rpc(live, public=True),
        "ServerReady": Rpc(ready, public=True),
        "ModelReady": Rpc(model_ready, public=True),
        "ServerMetadata": Rpc(server, public=True),
        "ModelMetadata": Rpc(metadata),
        "ModelInfer": Rpc(infer),
    }
    return GrpcService(pb.DESCRIPTOR.services_by_name["GRPCInferenceService"], methods)


def _inputs(request: pb.ModelInferRequest) -> list[Tensor]:
    check_inputs(request.inputs)
    if not request.raw_input_contents:
        columns = [tensors.strings_of(given.contents.bytes_contents) for given in request.inputs]
    elif len(request.raw_input_contents) == len(request.inputs):
        columns = [tensors.unpack_strings(raw) for raw in request.raw_input_contents]
    else:
        raise InvalidInputError("raw_input_contents needs one item for each input.")
    return [
        Tensor(given.name, given.datatype, given.shape, column)
        for given, column in zip(request.inputs, columns, strict=True)
    ]


def _value(parameter: pb.InferParameter) -> Any:
    choice = parameter.WhichOneof("parameter_choice")
    return choice and getattr(parameter, choice)


def _answer(
    request: pb.ModelInferRequest, predictions: list[Prediction], wanted: list[str], version: str
) -> bytes:
    """A client that sends raw tensors, as Triton's does, gets raw tensors back."""
    answer = pb.ModelInferResponse(model_name=NAME, model_version=version, id=request.id)
    for tensor in outputs_of(predictions, wanted):
        output = answer.outputs.add(name=tensor.name, datatype=tensor.datatype, shape=tensor.shape)
        if request.raw_input_contents:
            answer.raw_output_contents.append(tensors.pack(tensor))
        elif tensor.datatype == "FP32":
            output.contents.fp32_contents.extend(tensor.data)
        else:
            output.contents.bytes_contents.extend(map(str.encode, tensor.data))
    return answer.SerializeToString()
