"""Calls another service: balanced over its replicas, with the request id, deadline and version."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from typing import Any

import grpc
import msgspec
from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health_pb2, health_pb2_grpc

from dxlens.api.statuses import error_of
from dxlens.errors import DxlensError, SetupError, UnauthenticatedError, UnavailableError
from dxlens_services.runtime import metrics, trust
from dxlens_services.runtime.calls import REQUEST_ID, Call, too_late
from dxlens_services.runtime.grpc_server import ERROR_KIND
from dxlens_services.runtime.settings import Settings

log = logging.getLogger(__name__)

_PAUSES_BEFORE_TRIES = (0, 0, 0.02, 0.08)
_OPTIONS = [
    ("grpc.max_receive_message_length", -1),
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_channelz", 0),
    ("grpc.enable_retries", 0),
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.service_config_disable_resolution", 1),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
    ("grpc.min_reconnect_backoff_ms", 2000),
    ("grpc.dns_min_time_between_resolutions_ms", 500),
    # Pings find a replica that froze, or whose machine went away without closing its sockets.
    ("grpc.keepalive_time_ms", 2000),
    ("grpc.keepalive_timeout_ms", 4000),
    ("grpc.http2.ping_timeout_ms", 4000),
    ("grpc.http2.max_pings_without_data", 0),
]


class Peer:
    """A call that finds its replica gone is sent again, so every method must be idempotent."""

    def __init__(
        self, settings: Settings, address: str, descriptor: ServiceDescriptor, version: str
    ) -> None:
        self._name = descriptor.name.lower()
        self._version = version
        self._channel = _open_channel(settings, address, version)
        self._metadata: tuple[tuple[str, str], ...] = ((trust.VERSION, version),)
        if settings.secret:
            self._metadata += (("authorization", f"Bearer {settings.secret}"),)
        self._methods: dict[str, Any] = {}
        for method in descriptor.methods:
            kind = "unary_stream" if method.server_streaming else "unary_unary"
            self._methods[method.name] = getattr(self._channel, kind)(
                f"/{descriptor.full_name}/{method.name}",
                GetMessageClass(method.input_type).SerializeToString,
                GetMessageClass(method.output_type).FromString,
            )

    async def call(self, method: str, request: Message, call: Call) -> Any:
        for attempt, pause in enumerate(_PAUSES_BEFORE_TRIES):
            if attempt:
                metrics.PEER_RETRIES.labels(self._name).inc()
                await asyncio.sleep(pause)
            try:
                return await self._start(method, request, call)
            except grpc.aio.AioRpcError as failure:
                error = self._error_of(failure)
            if not isinstance(error, UnavailableError):
                break
        raise error

    async def stream(self, method: str, request: Message, call: Call) -> AsyncIterator[Any]:
        replies = self._start(method, request, call)
        try:
            async for reply in replies:
                yield reply
        except grpc.aio.AioRpcError as failure:
            raise self._error_of(failure) from None
        finally:
            replies.cancel()

    async def ready(self) -> bool:
        request = health_pb2.HealthCheckRequest(service=trust.health_name(self._version))
        try:
            reply = await health_pb2_grpc.HealthStub(self._channel).Check(request, timeout=5)
        except grpc.aio.AioRpcError:
            return False
        return reply.status == health_pb2.HealthCheckResponse.SERVING

    async def close(self) -> None:
        await self._channel.close()

    def _start(self, method: str, request: Message, call: Call) -> Any:
        metadata = (*self._metadata, (REQUEST_ID, call.id))
        return self._methods[method](request, timeout=call.seconds_left(), metadata=metadata)

    def _error_of(self, failure: grpc.aio.AioRpcError) -> DxlensError:
        kind = dict(tuple(failure.trailing_metadata() or ())).get(ERROR_KIND)
        if kind == UnauthenticatedError.kind:
            return SetupError(f"The gateway and the {self._name} service have different secrets.")
        if kind:
            return error_of(str(kind), failure.details() or "")
        if failure.code() == grpc.StatusCode.DEADLINE_EXCEEDED:
            return too_late()
        log.debug("An inner call failed.", extra={"peer": self._name, "cause": failure.details()})
        return UnavailableError(
            f"No {self._name} service with the model and terminology {self._version} can be "
            "reached. Try again shortly."
        )


def _open_channel(settings: Settings, address: str, version: str) -> grpc.aio.Channel:
    balancing = {
        "loadBalancingConfig": [{"round_robin": {}}],
        "healthCheckConfig": {"serviceName": trust.health_name(version)},
    }
    options = [*_OPTIONS, ("grpc.service_config", msgspec.json.encode(balancing).decode())]
    credentials = trust.channel_credentials(settings)
    if "," in address and not address.startswith("unix:"):
        # The certificates are checked against the first name.
        options.append(("grpc.default_authority", address.partition(",")[0]))
        address = "ipv4:" + ",".join(map(_resolve, address.split(",")))
    if credentials is None or address.startswith("unix:"):
        return grpc.aio.insecure_channel(address, options)
    return grpc.aio.secure_channel(address, credentials, options)


def _resolve(address: str) -> str:
    host, _, port = address.strip().rpartition(":")
    try:
        return f"{socket.gethostbyname(host)}:{int(port)}"
    except (OSError, ValueError):
        raise SetupError(f"{address} is not the HOST:PORT of a service.") from None
