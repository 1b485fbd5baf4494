"""Calls whose request is still arriving. One that stalls must not keep others out."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from dxlens.errors import DeadlineError, OverloadedError
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.logs import ThrottledWarning

T = TypeVar("T")

SILENCE_SECONDS = 10
# When room is short, an upload may be this slow before it must give way.
_CROWDED_SECONDS = 2
# A gRPC message's size is known only once it is in memory, so few are read at a time.
_GRPC_READS_AT_ONCE = 32
_SHORTEST_READ_SECONDS = 0.1


class Uploads:
    def __init__(self, most: int) -> None:
        self._most = most
        # Since when each call has been waited for, longest first.
        self._since: dict[Call, float] = {}
        self._grpc_slots = asyncio.Semaphore(_GRPC_READS_AT_ONCE)
        self._grpc_reads: dict[Call, float] = {}
        self._dropped = ThrottledWarning(__name__, "Stalled uploads were dropped.")

    def __len__(self) -> int:
        return len(self._since)

    async def wait_for(self, call: Call, receive: Callable[[], Awaitable[T]]) -> T:
        """The next part of a request. When too many wait, the one that has waited longest goes."""
        if len(self._since) >= self._most:
            self._drop(next(iter(self._since)), _give_way())
        self._since[call] = time.monotonic()
        try:
            return await receive()
        finally:
            self._since.pop(call, None)

    async def read_grpc_message(self, call: Call, read: Callable[[], Awaitable[T]]) -> T:
        async def read_in_a_slot() -> T:
            async with self._grpc_slots:
                self._grpc_reads[call] = time.monotonic()
                try:
                    return await read()
                finally:
                    del self._grpc_reads[call]

        return await self.wait_for(call, read_in_a_slot)

    def free_memory(self) -> list[Call]:
        """Drop the stalled uploads that hold large bodies, and return them."""
        cutoff = time.monotonic() - _CROWDED_SECONDS
        stalled = [
            call for call, since in self._since.items() if since < cutoff and call.held_bytes
        ]
        for call in stalled:
            self._drop(call, _give_way())
        return stalled

    def sweep(self, now: float) -> None:
        """gRPC shows no progress within a message, so a slow one goes only to free its slot."""
        for call, since in list(self._since.items()):
            if call.transport == "http" and now - since > SILENCE_SECONDS:
                message = f"No more of the request arrived for {SILENCE_SECONDS} seconds."
                self._drop(call, DeadlineError(message))
        if self._grpc_slots.locked():
            for call, since in self._grpc_reads.items():
                if now - call.started > _CROWDED_SECONDS and now - since > _SHORTEST_READ_SECONDS:
                    self._drop(call, _give_way())

    def _drop(self, call: Call, error: DeadlineError | OverloadedError) -> None:
        self._since.pop(call, None)
        call.interrupt(error)
        self._dropped.count()


def _give_way() -> OverloadedError:
    return OverloadedError("The request arrived too slowly while others waited. Try again.")
