"""One service in one process: BentoML's app under uvicorn."""

import signal
import socket
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from dxlens.errors import DxlensError
from dxlens_services.launcher.roles import service_of
from dxlens_services.runtime.logs import log_as
from dxlens_services.runtime.placement import Placement, place
from dxlens_services.runtime.service import running

_MAX_HEADER_BYTES = 64 * 1024
# Longer than a load balancer keeps an idle connection, so that it never reuses a closing one.
_KEEP_ALIVE_SECONDS = 75


class _BoundedHeaders(HttpToolsProtocol):
    """httptools would collect an endless header or URL in memory."""

    _header_bytes = 0

    def data_received(self, data: bytes) -> None:
        self._header_bytes += len(data)
        super().data_received(data)
        if self._header_bytes > _MAX_HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response("The request's headers are too large.")

    def on_body(self, body: bytes) -> None:
        self._header_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._header_bytes = 0
        super().on_message_complete()


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: Any) -> None:
        # Ctrl-C reaches every process. The launcher stops them in order.
        self.should_exit |= sig != signal.SIGINT

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for service in running.values():
            service.drain()
        # For a second, replies ask busy callers to reconnect, so that none is cut off mid-request.
        self.config.timeout_lame_duck = int(bool(self.server_state.connections))
        await super().shutdown(sockets)


def serve_role(
    role: str,
    placement: Placement,
    listener: socket.socket,
    front: bool,
    report: Callable[[DxlensError | None], None],
) -> None:
    settings = placement.settings
    log_as(role, settings.log_level)
    place(replace(placement, report=report))
    if not front:
        listener.close()
    config = uvicorn.Config(
        service_of(role).to_asgi(),
        loop="uvloop",
        http=_BoundedHeaders,
        ws="none",
        lifespan="on",
        interface="asgi3",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ssl_certfile=settings.tls_cert,
        ssl_keyfile=settings.tls_key,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=round(settings.drain),
    )
    _Server(config).run([listener] if front else [])
