"""Hands batches to the gateway's idle processes, so that one connection can use every core."""

import asyncio
import contextlib
import time
from collections.abc import Sequence
from typing import Any

import msgspec

from dxlens.api.notes import Note
from dxlens.api.predictions import Prediction
from dxlens_services.gateway.forms import Form
from dxlens_services.gateway.pipeline import Pipeline
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.offloading import off_loop, on_loop
from dxlens_services.runtime.placement import Family

_BUSY_SECONDS = 0.01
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


class Sibling:
    """Another process of this gateway. It takes one batch at a time from this one."""

    def __init__(self, socket: str, index: int) -> None:
        self.index = index
        self.free_from = 0.0
        self._socket = socket
        self._link: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def answer(
        self, notes: Sequence[Note], forms: Sequence[Form], call: Call, *, large: bool
    ) -> list[Any] | None:
        """None if it fails, for whatever cause. The caller then does the work itself."""
        answers = None
        batch = _Batch(notes, forms, large, call.id, call.deadline - time.monotonic())
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                if self._link is None:
                    self._link = await asyncio.open_unix_connection(
                        self._socket, limit=_BUFFER_BYTES
                    )
                reader, writer = self._link
                _send(writer, batch)
                answers = _ANSWERS.decode(await _receive(reader))
        except (OSError, EOFError):
            pass
        finally:
            self.free_from = 0.0
            if answers is None:
                self.free_from = time.monotonic() + _REST_AFTER_FAILURE_SECONDS
                self.close()
        return answers

    def close(self) -> None:
        if self._link is not None:
            self._link[1].close()
            self._link = None


class Siblings:
    def __init__(self, family: Family, pipeline: Pipeline) -> None:
        self._family = family
        self._pipeline = pipeline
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

    def claim(self, most: int) -> list[Sibling]:
        """Idle siblings, each now owed one `answer`. This process counts as busy from here."""
        now, busy_until = time.monotonic(), self._family.busy_until
        busy_until[self._family.position] = now + _BUSY_SECONDS
        if most < 1:
            return []
        idle = [s for s in self._others if s.free_from <= now and busy_until[s.index] <= now]
        for sibling in idle[:most]:
            sibling.free_from = now + _PATIENCE_SECONDS + _REST_AFTER_FAILURE_SECONDS
        return idle[:most]

    async def _help(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # On any failure the link closes. The owner of the notes meets it again, and reports it.
        with contextlib.closing(writer), contextlib.suppress(Exception, asyncio.CancelledError):
            while True:
                batch = _BATCH.decode(await _receive(reader))
                call = Call("sibling", "socket", {}, batch.seconds)
                call.id = batch.request_id
                run = off_loop if batch.large else on_loop
                _send(writer, await self._pipeline.answer(batch.notes, batch.forms, call, run))


def _send(writer: asyncio.StreamWriter, value: object) -> None:
    if writer.is_closing():
        raise EOFError
    content = msgspec.msgpack.encode(value)
    writer.write(len(content).to_bytes(_SIZE_BYTES) + content)


async def _receive(reader: asyncio.StreamReader) -> bytes:
    return await reader.readexactly(int.from_bytes(await reader.readexactly(_SIZE_BYTES)))
