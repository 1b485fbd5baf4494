"""The client for asyncio."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Self, Unpack

from dxlens.api.codes import CodePage
from dxlens.api.explanations import Explanation
from dxlens.api.knowledge import PatternPage
from dxlens.api.model import ModelInfo
from dxlens.api.notes import Note
from dxlens.api.predictions import NoteError, Prediction
from dxlens.client import methods
from dxlens.client.calls import (
    Conversation,
    Conversations,
    ExplanationOptions,
    NoteOptions,
    PatternFilters,
    T,
)
from dxlens.client.endpoint import Endpoint
from dxlens.client.methods import Exchange
from dxlens.client.over_grpc import AsyncGrpcTransport
from dxlens.client.over_http import AsyncHttpTransport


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
        self._say = Conversations(timeout, retries)

    async def predict(
        self, text: str, *, timeout: float | None = None, **options: Unpack[NoteOptions]
    ) -> Prediction:
        return await self._run(self._say.predict(text, options, timeout))

    async def predict_batch(
        self, notes: Sequence[Note | str], *, timeout: float | None = None
    ) -> list[Prediction | NoteError]:
        return await self._run(self._say.predict_batch(notes, timeout))

    async def explain(
        self, text: str, *, timeout: float | None = None, **options: Unpack[ExplanationOptions]
    ) -> Explanation:
        return await self._run(self._say.explain(text, options, timeout))

    async def submit_explanation(
        self, text: str, *, timeout: float | None = None, **options: Unpack[ExplanationOptions]
    ) -> Explanation:
        return await self._run(self._say.submit(text, options, timeout))

    async def get_explanation(self, id: str, *, timeout: float | None = None) -> Explanation:
        return await self._run(self._say.job(methods.GET, id, timeout))

    async def wait_for_explanation(self, id: str, *, timeout: float | None = None) -> Explanation:
        return await self._run(self._say.wait(id, timeout))

    async def cancel_explanation(self, id: str, *, timeout: float | None = None) -> Explanation:
        return await self._run(self._say.job(methods.CANCEL, id, timeout))

    async def delete_explanation(self, id: str, *, timeout: float | None = None) -> None:
        await self._run(self._say.job(methods.DELETE, id, timeout))

    async def model(self, *, timeout: float | None = None) -> ModelInfo:
        return await self._run(self._say.model(timeout))

    async def patterns(
        self, *, timeout: float | None = None, **filters: Unpack[PatternFilters]
    ) -> PatternPage:
        return await self._run(self._say.patterns(filters, timeout))

    async def codes(self, q: str, *, limit: int = 20, timeout: float | None = None) -> CodePage:
        return await self._run(self._say.codes(q, limit, timeout))

    async def close(self) -> None:
        await self._transport.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()

    async def _run(self, conversation: Conversation[T]) -> T:
        answer = None
        while True:
            try:
                step = conversation.send(answer)
            except StopIteration as end:
                return end.value
            if isinstance(step, Exchange):
                answer = await self._transport.exchange(step)
            else:
                await asyncio.sleep(step)
