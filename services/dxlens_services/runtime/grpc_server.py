"""Serves gRPC methods under admission control, with health and reflection."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, NamedTuple

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health, health_pb2_grpc
from grpc_health.v1.health_pb2 import HealthCheckResponse
from grpc_reflection.v1alpha import reflection

from dxlens.api import limits
from dxlens.api.statuses import status_of
from dxlens.errors import DxlensError, InvalidInputError, SetupError
from dxlens_services.runtime import trust
from dxlens_services.runtime.admission import Admission
from dxlens_services.runtime.calls import REQUEST_ID, Call
from dxlens_services.runtime.http_connections import HEADER_SECONDS, most_connections
from dxlens_services.runtime.protobuf import parse
from dxlens_services.runtime.settings import Settings

ERROR_KIND = "dxlens-error"
_STOP_STEP_SECONDS, _STOP_PHASE_SECONDS = 0.1, 1.0
_MOST_PENDING = 8192
_WINDOW, _INNER_WINDOW = 65_535, 512 * 1024


class Rpc(NamedTuple):
    """handler: `async (request, call)`. It returns a message or its bytes, or yields messages.

    public: the caller is not identified, and the call is not audited.
    """

    handler: Callable[[Any, Call], Any]
    public: bool = False


class GrpcService(NamedTuple):
    descriptor: ServiceDescriptor
    methods: Mapping[str, Rpc]


class GrpcServer:
    def __init__(
        self,
        services: Sequence[GrpcService],
        admission: Admission,
        settings: Settings,
        version: str,
    ) -> None:
        self._admission = admission
        self._settings = settings
        self._unpaused = asyncio.Event()
        self._unpaused.set()
        self._handlers = [
            grpc.method_handlers_generic_handler(
                service.descriptor.full_name,
                {
                    name: _method_handler(
                        service.descriptor.methods_by_name[name], rpc, admission, self._unpaused
                    )
                    for name, rpc in service.methods.items()
                },
            )
            for service in services
        ]
        self._names = [service.descriptor.full_name for service in services]
        self._health_names = ["", trust.health_name(version), *self._names]
        self._health = health.aio.HealthServicer()

    async def start(self, address: str, *, share_port: bool) -> None:
        self._server = grpc.aio.server(handlers=self._handlers, options=self._options(share_port))
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        names = [*self._names, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, self._server)
        credentials = trust.server_credentials(self._settings, inner=self._admission.policy.inner)
        try:
            if credentials is None or address.startswith("unix:"):
                self._server.add_insecure_port(address)
            else:
                self._server.add_secure_port(address, credentials)
        except RuntimeError:
            raise SetupError(f"gRPC cannot listen on {address}. Is the port taken?") from None
        await self.set_ready(False)
        await self._server.start()

    async def set_ready(self, ready: bool) -> None:
        status = HealthCheckResponse.SERVING if ready else HealthCheckResponse.NOT_SERVING
        for name in self._health_names:
            await self._health.set(name, status)

    async def stop(self) -> None:
        """gRPC's own stop cancels the calls that it has not yet handed to us, so first get them."""
        loop = asyncio.get_running_loop()
        started = loop.time()
        await self._health.enter_graceful_shutdown()
        # Callers that watch the health get a second to go elsewhere.
        while self._admission.busy and loop.time() < started + _STOP_PHASE_SECONDS:
            await asyncio.sleep(_STOP_STEP_SECONDS)
        # While new calls get no reply, the other callers soon have none left to send.
        self._unpaused.clear()
        opened, latest = None, started + 2 * _STOP_PHASE_SECONDS
        while self._admission.busy and opened != self._admission.calls_opened:
            opened = self._admission.calls_opened
            await asyncio.sleep(_STOP_STEP_SECONDS)
            if loop.time() > latest:
                break
        # Once answered, callers reconnect. By then no other process may be closing the same port.
        wait = max(latest - loop.time(), 0) + 3 * _STOP_STEP_SECONDS
        loop.call_later(min(wait, self._settings.drain / 2), self._unpaused.set)
        await self._server.stop(self._settings.drain)

    def _options(self, share_port: bool) -> list[tuple[str, int]]:
        return [
            ("grpc.so_reuseport", int(share_port)),
            ("grpc.max_receive_message_length", limits.MAX_REQUEST_BYTES),
            ("grpc.max_connection_age_ms", int(min(self._settings.connection_age, 2e6) * 1000)),
            # Probing widens every stream's window, so unread messages would pile up in memory.
            ("grpc.http2.bdp_probe", 0),
            # Another service sends batches, which should not wait for the window to open.
            (
                "grpc.http2.lookahead_bytes",
                _INNER_WINDOW if self._admission.policy.inner else _WINDOW,
            ),
            # gRPC cancels calls past its pending limit, where we would refuse them properly.
            ("grpc.server.max_pending_requests", _MOST_PENDING),
            ("grpc.server.max_pending_requests_hard_limit", _MOST_PENDING),
            ("grpc.server_handshake_timeout_ms", HEADER_SECONDS * 1000),
            ("grpc.max_allowed_incoming_connections", most_connections()),
            ("grpc.keepalive_permit_without_calls", 1),
            ("grpc.http2.min_ping_interval_without_data_ms", 1000),
            ("grpc.enable_channelz", 0),
        ]


def _method_handler(
    method: MethodDescriptor, rpc: Rpc, admission: Admission, unpaused: asyncio.Event
) -> grpc.RpcMethodHandler:
    """Requests are taken as streams of one message, which is the same on the wire.

    That way a caller is admitted and identified before its message is read.
    """
    kind = GetMessageClass(method.input_type)
    name, streams = method.name, method.server_streaming

    async def answer(call: Call, context: Any) -> bytes | None:
        await unpaused.wait()
        if not rpc.public:
            call.principal = await admission.policy.identify(call)
        content = await admission.uploads.read_grpc_message(call, context.read)
        if not isinstance(content, bytes):
            raise InvalidInputError("The call has no message.")
        admission.hold(call, len(content))
        request = parse(content, kind)
        del content
        if not streams:
            return _serialise(await rpc.handler(request, call))
        async for reply in rpc.handler(request, call):
            await context.write(_serialise(reply))
        return None

    async def handle(_: Any, context: Any) -> bytes | None:
        headers = dict(context.invocation_metadata())
        call = admission.open(name, "grpc", headers, context.time_remaining(), waits=streams)
        trailers = ((REQUEST_ID, call.id),)
        context.set_trailing_metadata(trailers)
        try:
            return await admission.run(call, lambda: answer(call, context), public=rpc.public)
        except DxlensError as error:
            status = grpc.StatusCode[status_of(error).grpc]
            details = (str(error), (*trailers, (ERROR_KIND, error.kind)))
        return await context.abort(status, *details)

    wrap: Callable[[Callable[..., Awaitable[Any]]], Any] = (
        grpc.stream_stream_rpc_method_handler if streams else grpc.stream_unary_rpc_method_handler
    )
    return wrap(handle)


def _serialise(reply: Message | bytes) -> bytes:
    return reply if isinstance(reply, bytes) else reply.SerializeToString()
