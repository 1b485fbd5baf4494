"""A load generator that sends ready-made bytes and parses no reply, so that it costs little."""

import asyncio
import itertools
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from typing import NamedTuple

import grpc
import httptools
import numpy as np

Send = Callable[[bytes], Awaitable[object]]

_CHANNELS = 4
_CHANNEL_OPTIONS = [
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.max_receive_message_length", -1),
    ("grpc.enable_http_proxy", 0),
]


class Run(NamedTuple):
    """`generator_cores` is the CPU that the generator itself took."""

    latencies: list[float]
    seconds: float
    generator_cores: float

    @property
    def rate(self) -> float:
        return len(self.latencies) / self.seconds

    def milliseconds(self, percentile: float) -> float:
        return float(np.percentile(self.latencies, percentile)) * 1000


@asynccontextmanager
async def over_grpc(port: int, method: str) -> AsyncIterator[Send]:
    address = f"127.0.0.1:{port}"
    channels = [grpc.aio.insecure_channel(address, _CHANNEL_OPTIONS) for _ in range(_CHANNELS)]
    calls = itertools.cycle([channel.unary_unary(method) for channel in channels])
    try:
        yield lambda body: next(calls)(body, timeout=120)
    finally:
        await asyncio.gather(*(channel.close() for channel in channels))


class _Connection(asyncio.Protocol):
    transport: asyncio.Transport
    status: asyncio.Future[int]

    def __init__(self) -> None:
        self._parser = httptools.HttpResponseParser(self)

    def data_received(self, data: bytes) -> None:
        self._parser.feed_data(data)

    def on_message_complete(self) -> None:
        self.status.set_result(self._parser.get_status_code())

    def connection_lost(self, error: Exception | None) -> None:
        if not self.status.done():
            self.status.set_exception(ConnectionError("The server closed the connection."))


@asynccontextmanager
async def over_http(
    port: int, path: str, content_type: str = "application/json"
) -> AsyncIterator[Send]:
    loop = asyncio.get_running_loop()
    idle: list[_Connection] = []
    head = (
        f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n"
        f"Content-Type: {content_type}\r\nContent-Length: %d\r\n\r\n"
    ).encode()

    async def send(body: bytes) -> None:
        while not idle or idle[-1].transport.is_closing():
            transport, fresh = await loop.create_connection(_Connection, "127.0.0.1", port)
            fresh.transport = transport
            idle.append(fresh)
        connection = idle.pop()
        connection.status = loop.create_future()
        connection.transport.write(head % len(body) + body)
        if (status := await connection.status) != 200:
            raise ConnectionError(f"{path} answered {status}.")
        idle.append(connection)

    try:
        yield send
    finally:
        for connection in idle:
            connection.transport.close()


class _Recorder:
    def __init__(self, send: Send, bodies: Sequence[bytes]) -> None:
        self._send, self._bodies = send, itertools.cycle(bodies)
        self._latencies: list[float] = []
        self._started, self._cpu = time.perf_counter(), time.process_time()

    def elapsed(self) -> float:
        return time.perf_counter() - self._started

    async def call(self) -> None:
        sent = time.perf_counter()
        await self._send(next(self._bodies))
        self._latencies.append(time.perf_counter() - sent)

    def run(self) -> Run:
        seconds = self.elapsed()
        return Run(self._latencies, seconds, (time.process_time() - self._cpu) / seconds)


async def closed_loop(send: Send, bodies: Sequence[bytes], callers: int, seconds: float) -> Run:
    """Each caller sends its next body as soon as it has a reply."""
    recorder = _Recorder(send, bodies)

    async def caller() -> None:
        while recorder.elapsed() < seconds:
            await recorder.call()

    await asyncio.gather(*(caller() for _ in range(callers)))
    return recorder.run()


async def open_loop(send: Send, bodies: Sequence[bytes], rate: float, seconds: float) -> Run:
    """Calls arrive as a Poisson process, whether or not the server keeps up."""
    recorder, gaps, due = _Recorder(send, bodies), random.Random(0), 0.0
    async with asyncio.TaskGroup() as calls:
        while (due := due + gaps.expovariate(rate)) < seconds:
            await asyncio.sleep(max(0, due - recorder.elapsed()))
            calls.create_task(recorder.call())
    return recorder.run()
