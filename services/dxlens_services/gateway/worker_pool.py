"""Lets a gateway's processes answer batches for each other, over Unix sockets.

The shared port spreads connections and not calls, so without this a client with one connection
would get one core.
"""

import asyncio
import contextlib
import time
from collections.abc import Sequence
from functools import partial
from typing import Any

import msgspec

from dxlens.api.notes import Note
from dxlens.api.predictions import Prediction
from dxlens_services.gateway.encoders import Encoding
from dxlens_services.gateway.pipeline import AnswerBatch
from dxlens_services.runtime.calls import Call

# A process counts as stuck after this long, and a second more for so many characters.
_TIMEOUT_SECONDS = 10
_CHARACTERS_A_SECOND = 50_000
_SIZE_BYTES = 8
_BUFFER_BYTES = 4 * 1024 * 1024


class _Batch(msgspec.Struct, array_like=True):
    notes: Sequence[Note]
    encodings: Sequence[Encoding]
    large: bool
    request_id: str
    seconds: float


class PoolWorker:
    """Another process of this gateway. Whatever it fails to answer, `fallback` answers here."""

    def __init__(self, socket: str, fallback: AnswerBatch) -> None:
        self._socket = socket
        self._fallback = fallback
        self._idle_links: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    async def answer(
        self, notes: Sequence[Note], encodings: Sequence[Encoding], call: Call, *, large: bool
    ) -> list[Any]:
        batch = _Batch(notes, encodings, large, call.id, call.deadline - time.monotonic())
        characters = sum(len(note.text) for note in notes)
        try:
            async with asyncio.timeout(_TIMEOUT_SECONDS + characters / _CHARACTERS_A_SECOND):
                reply = await self._exchange(batch)
        except (OSError, EOFError):
            return await self._fallback(notes, encodings, call, large=large)
        return msgspec.msgpack.decode(reply, type=list[bytes | Prediction])

    async def _exchange(self, batch: _Batch) -> bytes:
        reader, writer = (
            self._idle_links.pop()
            if self._idle_links
            else await asyncio.open_unix_connection(self._socket, limit=_BUFFER_BYTES)
        )
        try:
            _send(writer, batch)
            reply = await _receive(reader)
        except BaseException:
            writer.close()
            raise
        self._idle_links.append((reader, writer))
        return reply


async def serve_pool(socket: str, answer: AnswerBatch) -> asyncio.Server:
    """Answer the batches that the other processes send to this one."""
    return await asyncio.start_unix_server(partial(_serve, answer), socket, limit=_BUFFER_BYTES)


async def _serve(
    answer: AnswerBatch, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    # On any failure the link closes. The sender then meets the same failure, and reports it.
    with contextlib.closing(writer), contextlib.suppress(Exception, asyncio.CancelledError):
        while True:
            batch = msgspec.msgpack.decode(await _receive(reader), type=_Batch)
            call = Call("pool", "socket", {}, batch.seconds)
            call.id = batch.request_id
            _send(writer, await answer(batch.notes, batch.encodings, call, large=batch.large))


def _send(writer: asyncio.StreamWriter, value: object) -> None:
    if writer.is_closing():
        raise EOFError
    content = msgspec.msgpack.encode(value)
    writer.write(len(content).to_bytes(_SIZE_BYTES) + content)


async def _receive(reader: asyncio.StreamReader) -> bytes:
    return await reader.readexactly(int.from_bytes(await reader.readexactly(_SIZE_BYTES)))
