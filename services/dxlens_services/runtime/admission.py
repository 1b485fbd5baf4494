"""What happens around every call: admission, identity, the deadline, metrics and logs."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import NamedTuple, TypeVar

from dxlens.api import limits
from dxlens.errors import DxlensError, OverloadedError, UnavailableError
from dxlens_services.runtime import metrics
from dxlens_services.runtime.calls import Call, Caller, too_late
from dxlens_services.runtime.settings import Settings
from dxlens_services.runtime.uploads import Uploads

T = TypeVar("T")
Identify = Callable[[Call], Awaitable[Caller]]
log = logging.getLogger(__name__)

_LONGEST_WAIT_SECONDS = 3600
_SWEEP_SECONDS = 0.05
_BYTE_BUDGET = 4 * limits.MAX_REQUEST_BYTES
# Calls below this are bounded by their number, so that large ones cannot crowd them out.
_UNCOUNTED_BYTES = 128 * 1024


class Policy(NamedTuple):
    """How a service treats its callers.

    identify: says who calls, or raises. It runs before the request's body is read.
    record: told of each call that is not public, with its outcome, before the reply goes.
    inner: the callers are other services.
    """

    identify: Identify
    record: Callable[[Call, str], None] | None = None
    inner: bool = False


class Admission:
    def __init__(self, service: str, settings: Settings, policy: Policy) -> None:
        self._service = service
        self._settings = settings
        self.policy = policy
        self.uploads = Uploads(settings.max_calls)
        self._open: set[Call] = set()
        self._waiting = 0
        self._held_bytes = 0
        self._sweeping = False
        self._open_calls = metrics.OPEN_CALLS.labels(service)
        self._open_calls.set(0)
        self.draining = False
        self.calls_opened = self._opened_by_last_sweep = 0

    @property
    def busy(self) -> bool:
        """A call is open, or was a moment ago."""
        return self._sweeping

    @property
    def open_calls(self) -> int:
        """Without long polls and streams."""
        return len(self._open) - self._waiting

    def open(
        self,
        name: str,
        transport: str,
        headers: Mapping[str, str],
        seconds: float | None,
        waits: bool,
    ) -> Call:
        self.calls_opened += 1
        longest = _LONGEST_WAIT_SECONDS if waits else self._settings.timeout
        call = Call(name, transport, headers, longest if seconds is None else min(seconds, longest))
        call.waits = waits
        call.adopt_id(merged=self.policy.inner)
        return call

    async def run(self, call: Call, work: Callable[[], Awaitable[T]], *, public: bool = False) -> T:
        """Run a call to its end. Whatever goes wrong comes out as a DxlensError."""
        task = call.task = asyncio.current_task()
        assert task is not None
        outcome = "ok"
        self._open.add(call)
        self._waiting += call.waits
        try:
            self._admit(call)
            return await work()
        except DxlensError as error:
            outcome = error.kind
            raise
        except asyncio.CancelledError:
            if call.interruption is None:
                outcome = "cancelled"
                raise
            task.uncancel()
            outcome = call.interruption.kind
            raise call.interruption from None
        except Exception:
            outcome = DxlensError.kind
            log.exception("A call failed unexpectedly.", extra={"request_id": call.id})
            raise DxlensError(f"An internal error is logged under request {call.id}.") from None
        finally:
            call.task = None
            self._open.remove(call)
            self._waiting -= call.waits
            self._held_bytes -= call.held_bytes
            self._finish(call, outcome, public)

    def hold(self, call: Call, size: int) -> None:
        """Count the memory, or the work measured like it, that a call takes until it ends."""
        if size <= _UNCOUNTED_BYTES:
            return
        more = min(size, limits.MAX_REQUEST_BYTES) - call.held_bytes
        if more > 0:
            if self._held_bytes + more > _BYTE_BUDGET:
                for stalled in self.uploads.free_memory():
                    self._held_bytes -= stalled.held_bytes
                    stalled.held_bytes = 0
            if self._held_bytes + more > _BYTE_BUDGET:
                raise OverloadedError("Too many large requests are in progress. Try again shortly.")
            self._held_bytes += more
            call.held_bytes += more

    def drain(self) -> None:
        """Calls that only wait would hold up the stop, and their callers can wait elsewhere."""
        self.draining = True

    def _admit(self, call: Call) -> None:
        alike = self._waiting if call.waits else self.open_calls - len(self.uploads)
        if alike > self._settings.max_calls:
            raise OverloadedError("Too many calls are in progress. Try again shortly.")
        if not self._sweeping:
            self._sweeping = True
            asyncio.get_running_loop().call_later(_SWEEP_SECONDS, self._sweep)

    def _sweep(self) -> None:
        """One timer keeps every deadline, which is cheaper than a timer a call."""
        now = time.monotonic()
        for call in self._open:
            if now >= call.deadline:
                call.interrupt(too_late())
            elif self.draining and call.waits and now - call.started > _SWEEP_SECONDS:
                call.interrupt(UnavailableError("The service is stopping. Try again."))
        self.uploads.sweep(now)
        self._open_calls.set(self.open_calls)
        # A batch answers all its callers at once, so under load there are moments with no call.
        self._sweeping = bool(self._open) or self._opened_by_last_sweep != self.calls_opened
        self._opened_by_last_sweep = self.calls_opened
        if self._sweeping:
            asyncio.get_running_loop().call_later(_SWEEP_SECONDS, self._sweep)

    def _finish(self, call: Call, outcome: str, public: bool) -> None:
        try:
            if self.policy.record is not None and not public:
                self.policy.record(call, outcome)
        except DxlensError as error:
            outcome = error.kind
            raise
        finally:
            self._report(call, outcome)

    def _report(self, call: Call, outcome: str) -> None:
        seconds = time.monotonic() - call.started
        count, latency = metrics.series_of_call(self._service, call.transport, call.name, outcome)
        count.inc()
        latency.observe(seconds)
        # A line for each refusal would add to an overload. The metrics count them.
        level = logging.DEBUG if outcome in ("ok", OverloadedError.kind) else logging.INFO
        if log.isEnabledFor(level):
            fields = {
                "request_id": call.id,
                "transport": call.transport,
                "call": call.name,
                "outcome": outcome,
                "seconds": round(seconds, 6),
                "deadline": round(call.deadline - call.started, 3),
            }
            log.log(level, "A call ended.", extra=fields)
