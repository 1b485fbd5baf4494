"""One service in one process: BentoML's app under uvicorn."""

import asyncio
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import uvicorn
import uvloop

from dxlens.errors import DxlensError
from dxlens_services.launcher.roles import service_of
from dxlens_services.runtime.http_connections import HEADER_SECONDS, KEEP_ALIVE_SECONDS, Connection
from dxlens_services.runtime.logs import log_as
from dxlens_services.runtime.placement import Placement, place
from dxlens_services.runtime.service import running

_TICKS_A_SECOND = 10


class _Loop(uvloop.Loop):
    async def create_server(self, *arguments: Any, **options: Any) -> Any:
        """uvicorn has no setting for a caller that stays silent before its TLS handshake."""
        if options.get("ssl"):
            options["ssl_handshake_timeout"] = HEADER_SECONDS
        return await super().create_server(*arguments, **options)


class _Server(uvicorn.Server):
    async def on_tick(self, counter: int) -> bool:
        if counter % _TICKS_A_SECOND == 0:
            Connection.close_overdue()
        return await super().on_tick(counter)

    def handle_exit(self, sig: int, frame: Any) -> None:
        # Ctrl-C reaches every process. The launcher stops them in order.
        self.should_exit |= sig != signal.SIGINT

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Stop listening, and only then ask callers to reconnect.

        uvicorn does it the other way round, so callers come back to a port that is about to close,
        and are reset. In this order each call is answered, or its connection is refused.
        """
        for service in running.values():
            service.drain()
        accepted = [caller for listener in sockets or () for caller in self._close(listener)]
        await asyncio.gather(*map(self._serve_accepted, accepted), return_exceptions=True)
        self.config.timeout_lame_duck = int(bool(self.server_state.connections))
        await super().shutdown()

    def _close(self, listener: socket.socket) -> list[socket.socket]:
        """Gives the connections that were still in the kernel's queue, which a close resets."""
        accepted = []
        with listener.dup() as last_handle, suppress(OSError):
            for server in self.servers:
                server.close()
            listener.close()
            last_handle.setblocking(False)
            while True:
                accepted.append(last_handle.accept()[0])
        return accepted

    async def _serve_accepted(self, caller: socket.socket) -> None:
        connection = partial(Connection, self.config, self.server_state, self.lifespan.state)
        loop = asyncio.get_running_loop()
        async with asyncio.timeout(1):
            await loop.connect_accepted_socket(connection, caller, ssl=self.config.ssl)


def serve_role(
    role: str,
    placement: Placement,
    listener: socket.socket,
    front: bool,
    report: Callable[[DxlensError | None], None],
    urgent: bool,
) -> None:
    settings = placement.settings
    log_as(role, settings.log_level)
    placement = replace(placement, report=report, urgent=urgent)
    place(placement)
    if not front:
        listener.close()
    # Before uvicorn takes over SIGTERM, which it would put off until the service had started.
    service_of(role).inner.warm_up(placement)
    config = uvicorn.Config(
        service_of(role).to_asgi(),
        http=Connection,
        ws="none",
        lifespan="on",
        interface="asgi3",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ssl_certfile=settings.tls_cert,
        ssl_keyfile=settings.tls_key,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=round(settings.drain),
    )
    asyncio.Runner(loop_factory=_Loop).run(_Server(config).serve([listener] if front else []))
