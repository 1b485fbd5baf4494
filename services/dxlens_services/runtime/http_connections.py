"""uvicorn's HTTP protocol, with limits on silent callers, and word of those who hang up."""

import resource
import time
from typing import Any, ClassVar

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from dxlens_services.runtime.calls import Call, HungUpError
from dxlens_services.runtime.logs import ThrottledWarning

# The key of a request's `Connection` in the state of its ASGI scope.
CONNECTION = "dxlens.connection"
HEADER_SECONDS = 10
# Longer than a load balancer keeps an idle connection, so that it never reuses a closing one.
KEEP_ALIVE_SECONDS = 75
# uvicorn closes an idle connection first, unless a stray byte has cancelled its timer.
_IDLE_SECONDS = KEEP_ALIVE_SECONDS + 10
_MAX_HEADER_BYTES = 64 * 1024
_ENOUGH_FILES = 32_768

_TIMED_OUT = ThrottledWarning(__name__, "Silent connections timed out.")
_EVICTED = ThrottledWarning(__name__, "Too many connections are open: silent ones were closed.")


def raise_file_limit() -> None:
    """The usual soft limit, 1,024, is there for programs that use select(). We use none."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _ENOUGH_FILES if hard == resource.RLIM_INFINITY else min(hard, _ENOUGH_FILES)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def most_connections() -> int:
    """For each of HTTP and gRPC. A third of the process's files is left for everything else."""
    return min(resource.getrlimit(resource.RLIMIT_NOFILE)[0], _ENOUGH_FILES) // 3


class Connection(HttpToolsProtocol):
    # The connections on which it is the caller's turn, longest silent first, with their deadlines.
    _silent: ClassVar[dict["Connection", float]] = {}

    call: Call | None = None
    _header_bytes = 0

    @classmethod
    def close_overdue(cls) -> None:
        now = time.monotonic()
        for connection in [each for each, deadline in cls._silent.items() if deadline < now]:
            connection._abort(_TIMED_OUT)

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self.app_state = {**self.app_state, CONNECTION: self}
        if self._silent and len(self.connections) > most_connections():
            next(iter(self._silent))._abort(_EVICTED)
        self._wait_for_caller(HEADER_SECONDS)

    def connection_lost(self, exc: Exception | None) -> None:
        self._silent.pop(self, None)
        if self.call is not None:
            self.call.interrupt(HungUpError())
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        """httptools would collect an endless header or URL in memory."""
        self._header_bytes += len(data)
        super().data_received(data)
        if self._header_bytes > _MAX_HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response("The request's headers are too large.")

    def on_message_begin(self) -> None:
        if self in self._silent:
            self._wait_for_caller(HEADER_SECONDS)
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        # A stalled body gets its error from `Uploads` well before this.
        self._wait_for_caller(_IDLE_SECONDS)
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._header_bytes = 0
        self._wait_for_caller(HEADER_SECONDS if self.cycle.response_complete else _IDLE_SECONDS)
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._header_bytes = 0
        super().on_message_complete()
        if self.cycle.response_complete:
            self._wait_for_caller(_IDLE_SECONDS)
            return
        self._silent.pop(self, None)
        if not self.pipeline:
            # uvicorn stops reading after a large body, and would not see the caller hang up.
            self.flow.resume_reading()

    def on_response_complete(self) -> None:
        self.call = None
        if self.flow.write_paused or not self.pipeline:
            self._wait_for_caller(HEADER_SECONDS if self.cycle.more_body else _IDLE_SECONDS)
        super().on_response_complete()

    def _wait_for_caller(self, seconds: float) -> None:
        self._silent.pop(self, None)
        self._silent[self] = time.monotonic() + seconds

    def _abort(self, warning: ThrottledWarning) -> None:
        del self._silent[self]
        self.connections.discard(self)
        self.transport.abort()
        warning.count()
