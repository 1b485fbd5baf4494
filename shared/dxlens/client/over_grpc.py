"""Sends one attempt of a call over gRPC."""

from collections import deque
from functools import cached_property
from typing import Any

import grpc
from google.protobuf.message_factory import GetMessageClass

from dxlens.api import wire
from dxlens.api.predictions import NoteError, Prediction
from dxlens.api.statuses import STATUSES, error_of
from dxlens.client import methods
from dxlens.client.endpoint import Endpoint
from dxlens.client.methods import Attempt
from dxlens.errors import DxlensError, InvalidInputError
from dxlens.v1 import service_pb2, service_pb2_grpc

_REQUESTS = {
    method.name: GetMessageClass(method.input_type)
    for method in service_pb2.DESCRIPTOR.services_by_name["Dxlens"].methods
}


class GrpcTransport:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._channel = _open_channel(grpc, endpoint)
        self._stub = service_pb2_grpc.DxlensStub(self._channel)

    def send(self, attempt: Attempt) -> Any:
        try:
            reply = _start(self._stub, attempt, self._endpoint)
            if attempt.method is methods.WAIT:
                reply = deque(reply, maxlen=1).pop()
        except grpc.RpcError as error:
            return _error_of(error, self._endpoint)
        return _read(reply, attempt)

    def close(self) -> None:
        self._channel.close()


class AsyncGrpcTransport:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._channel: grpc.aio.Channel | None = None

    @cached_property
    def _stub(self) -> Any:
        # A channel belongs to the event loop that it is made in, so the first call makes it.
        self._channel = _open_channel(grpc.aio, self._endpoint)
        return service_pb2_grpc.DxlensStub(self._channel)

    async def send(self, attempt: Attempt) -> Any:
        try:
            call = _start(self._stub, attempt, self._endpoint)
            if attempt.method is methods.WAIT:
                reply = [state async for state in call][-1]
            else:
                reply = await call
        except grpc.RpcError as error:
            return _error_of(error, self._endpoint)
        return _read(reply, attempt)

    async def close(self) -> None:
        if self._channel is not None:
            await self._channel.close(None)


def _open_channel(api: Any, endpoint: Endpoint) -> Any:
    options = [
        ("grpc.max_receive_message_length", -1),
        ("grpc.lb_policy_name", "round_robin"),
        ("grpc.initial_reconnect_backoff_ms", 100),
        ("grpc.max_reconnect_backoff_ms", 1000),
        ("grpc.enable_http_proxy", int(not endpoint.local)),
    ]
    if not endpoint.tls:
        return api.insecure_channel(endpoint.authority, options)
    certificates = endpoint.ca_file.read_bytes() if endpoint.ca_file else None
    return api.secure_channel(
        endpoint.authority, grpc.ssl_channel_credentials(certificates), options
    )


def _start(stub: Any, attempt: Attempt, endpoint: Endpoint) -> Any:
    name = attempt.method.rpc
    try:
        request = wire.to_message(attempt.request, _REQUESTS[name])
    except ValueError:
        raise InvalidInputError("A number is out of range, or a string is not text.") from None
    metadata = tuple(endpoint.headers.items())
    return getattr(stub, name)(request, timeout=attempt.timeout, metadata=metadata)


def _read(reply: Any, attempt: Attempt) -> Any:
    if attempt.method is not methods.PREDICT_BATCH:
        return wire.from_response(reply, attempt.method.answer)
    results: list[Any] = [
        wire.from_response(result, NoteError if result.HasField("error") else Prediction)
        for result in reply.results
    ]
    return methods.Results(results)


def _error_of(error: Any, endpoint: Endpoint) -> DxlensError:
    status, details = error.code(), error.details() or ""
    for name, kind in error.trailing_metadata() or ():
        if name == "dxlens-error":
            return error_of(kind, details)
    # No kind: gRPC itself failed the call, or a proxy did.
    if status is grpc.StatusCode.DEADLINE_EXCEEDED:
        return endpoint.too_slow()
    if status in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
        return endpoint.unreachable(
            f"{details}. host:port is the gRPC port; for the HTTP port, give its http:// URL."
        )
    known = (kind for kind, row in STATUSES.items() if row.grpc == status.name)
    return next(known, DxlensError)(f"{status.name}: {details}")
