"""The client for asyncio."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self

from dxlens.client.calls import Call, Calls, T
from dxlens.client.endpoint import Endpoint
from dxlens.client.methods import Attempt
from dxlens.client.over_grpc import AsyncGrpcTransport
from dxlens.client.over_http import AsyncHttpTransport

P = ParamSpec("P")


def _awaitable(
    start: Callable[Concatenate[Calls, P], Call[T]],
) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    """A coroutine method that runs a call to its end."""

    @wraps(start)
    async def method(client: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        call, answer = start(client._calls, *args, **kwargs), None
        while True:
            try:
                step = call.send(answer)
            except StopIteration as end:
                return end.value
            if isinstance(step, Attempt):
                answer = await client._transport.send(step)
            else:
                await asyncio.sleep(step)

    return method


class AsyncClient:
    """`dxlens.Client`, with methods to await. Use one in one event loop."""

    def __init__(
        self,
        address: str,
        *,
        api_key: str | None = None,
        ca_file: str | Path | None = None,
        timeout: float = 60.0,
        retries: int = 3,
    ) -> None:
        endpoint = Endpoint.parse(address, api_key, ca_file)
        self._transport = (
            AsyncHttpTransport(endpoint) if endpoint.http else AsyncGrpcTransport(endpoint)
        )
        self._calls = Calls(timeout, retries)

    predict = _awaitable(Calls.predict)
    predict_batch = _awaitable(Calls.predict_batch)
    predict_encounter = _awaitable(Calls.predict_encounter)
    check_claim = _awaitable(Calls.check_claim)
    read_document = _awaitable(Calls.read_document)
    explain = _awaitable(Calls.explain)
    submit_explanation = _awaitable(Calls.submit_explanation)
    get_explanation = _awaitable(Calls.get_explanation)
    wait_for_explanation = _awaitable(Calls.wait_for_explanation)
    cancel_explanation = _awaitable(Calls.cancel_explanation)
    delete_explanation = _awaitable(Calls.delete_explanation)
    model = _awaitable(Calls.model)
    patterns = _awaitable(Calls.patterns)
    codes = _awaitable(Calls.codes)

    async def close(self) -> None:
        await self._transport.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()
