"""Hands batches to the gateway's other processes, so that one connection can use every core."""

import asyncio
import contextlib
import math
import time
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from dxlens.api.notes import Note
from dxlens.api.predictions import Prediction
from dxlens_services.gateway.encoders import Form
from dxlens_services.gateway.pipeline import Pipeline
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.placement import Family

_PATIENCE_SECONDS = 2
_REST_AFTER_FAILURE_SECONDS = 1
_SIZE_BYTES = 8
_BUFFER_BYTES = 4 * 1024 * 1024


class _Batch(msgspec.Struct, array_like=True):
    notes: Sequence[Note]
    forms: Sequence[Form]
    large: bool
    request_id: str
    seconds: float


_BATCH = msgspec.msgpack.Decoder(_Batch)
_ANSWERS = msgspec.msgpack.Decoder(list[bytes | Prediction])


class Loads:
    """The work that waits for each process. Each counts what it has given to whom, in own cells."""

    def __init__(self, family: Family) -> None:
        self._cells, self._own = family.placed, family.position
        self._size = max(1, len(family.sockets))
        for process in range(self._size):
            self._cells[process * self._size + self._own] = 0

    def of(self, process: int) -> int:
        return sum(self._cells[process * self._size : (process + 1) * self._size])

    def add(self, process: int, work: int) -> None:
        self._cells[process * self._size + self._own] += work

    @contextlib.contextmanager
    def carrying(self, process: int, work: int) -> Iterator[None]:
        self.add(process, work)
        try:
            yield
        finally:
            self.add(process, -work)


class Sibling:
    """Another process of this gateway. Each batch under way has a link of its own to it."""

    def __init__(self, socket: str, index: int) -> None:
        self.index = index
        self.rests_until = 0.0
        self._socket = socket
        self._spare_links: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    async def answer(
        self, notes: Sequence[Note], forms: Sequence[Form], call: Call, *, large: bool
    ) -> list[Any] | None:
        """None if it fails, for whatever cause. The caller then does the work itself."""
        batch = _Batch(notes, forms, large, call.id, call.deadline - time.monotonic())
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                return _ANSWERS.decode(await self._exchange(batch))
        except (OSError, EOFError):
            self.rests_until = time.monotonic() + _REST_AFTER_FAILURE_SECONDS
            self.close()
            return None

    def close(self) -> None:
        while self._spare_links:
            self._spare_links.pop()[1].close()

    async def _exchange(self, batch: _Batch) -> bytes:
        reader, writer = (
            self._spare_links.pop()
            if self._spare_links
            else await asyncio.open_unix_connection(self._socket, limit=_BUFFER_BYTES)
        )
        try:
            _send(writer, batch)
            reply = await _receive(reader)
        except BaseException:
            writer.close()
            raise
        self._spare_links.append((reader, writer))
        return reply


class Siblings:
    def __init__(self, family: Family, pipeline: Pipeline) -> None:
        self._family = family
        self._pipeline = pipeline
        self.own, self.loads = family.position, Loads(family)
        self._others = [
            Sibling(socket, index)
            for index, socket in enumerate(family.sockets)
            if index != family.position
        ]
        self._server: asyncio.Server | None = None

    def __len__(self) -> int:
        return len(self._others)

    async def start(self) -> None:
        if self._others:
            own = self._family.sockets[self._family.position]
            self._server = await asyncio.start_unix_server(self._help, own, limit=_BUFFER_BYTES)

    def stop(self) -> None:
        for sibling in self._others:
            sibling.close()
        if self._server is not None:
            self._server.close()

    def lightest(self) -> tuple[Sibling | None, float]:
        """The sibling with the least work waiting, and that work. With none, it is endless."""
        now, found, least = time.monotonic(), None, math.inf
        for sibling in self._others:
            if sibling.rests_until <= now and (load := self.loads.of(sibling.index)) < least:
                found, least = sibling, load
                if not load:
                    break
        return found, least

    async def _help(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # On any failure the link closes. The owner of the notes meets it again, and reports it.
        with contextlib.closing(writer), contextlib.suppress(Exception, asyncio.CancelledError):
            while True:
                batch = _BATCH.decode(await _receive(reader))
                call = Call("sibling", "socket", {}, batch.seconds)
                call.id = batch.request_id
                answering = self._pipeline.answer(batch.notes, batch.forms, call, large=batch.large)
                _send(writer, await answering)


def _send(writer: asyncio.StreamWriter, value: object) -> None:
    if writer.is_closing():
        raise EOFError
    content = msgspec.msgpack.encode(value)
    writer.write(len(content).to_bytes(_SIZE_BYTES) + content)


async def _receive(reader: asyncio.StreamReader) -> bytes:
    return await reader.readexactly(int.from_bytes(await reader.readexactly(_SIZE_BYTES)))
