"""The blocking client."""

import time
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
from dxlens.client.over_grpc import GrpcTransport
from dxlens.client.over_http import HttpTransport


class Client:
    """A gateway, with the methods and result types of `dxlens.load()`. Threads may share one.

    `address` is `host:port` or `grpcs://host:port` for gRPC, or an `http(s)://` URL.
    `api_key` is a key or a JWT, by default from DXLENS_API_KEY. `ca_file` holds the certificates
    to trust in place of the system's. `timeout` is the seconds that a call may take, its retries
    included; each method takes one too. Every failure is a `DxlensError`.
    """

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
        self._transport = HttpTransport(endpoint) if endpoint.http else GrpcTransport(endpoint)
        self._say = Conversations(timeout, retries)

    def predict(
        self, text: str, *, timeout: float | None = None, **options: Unpack[NoteOptions]
    ) -> Prediction:
        return self._run(self._say.predict(text, options, timeout))

    def predict_batch(
        self, notes: Sequence[Note | str], *, timeout: float | None = None
    ) -> list[Prediction | NoteError]:
        """One result a note, in order. A long list goes as several requests, `timeout` each."""
        return self._run(self._say.predict_batch(notes, timeout))

    def explain(
        self, text: str, *, timeout: float | None = None, **options: Unpack[ExplanationOptions]
    ) -> Explanation:
        """Submit a job and wait for it. A job that fails raises its error."""
        return self._run(self._say.explain(text, options, timeout))

    def submit_explanation(
        self, text: str, *, timeout: float | None = None, **options: Unpack[ExplanationOptions]
    ) -> Explanation:
        return self._run(self._say.submit(text, options, timeout))

    def get_explanation(self, id: str, *, timeout: float | None = None) -> Explanation:
        return self._run(self._say.job(methods.GET, id, timeout))

    def wait_for_explanation(self, id: str, *, timeout: float | None = None) -> Explanation:
        """The job, once it is done, failed or cancelled."""
        return self._run(self._say.wait(id, timeout))

    def cancel_explanation(self, id: str, *, timeout: float | None = None) -> Explanation:
        return self._run(self._say.job(methods.CANCEL, id, timeout))

    def delete_explanation(self, id: str, *, timeout: float | None = None) -> None:
        self._run(self._say.job(methods.DELETE, id, timeout))

    def model(self, *, timeout: float | None = None) -> ModelInfo:
        return self._run(self._say.model(timeout))

    def patterns(
        self, *, timeout: float | None = None, **filters: Unpack[PatternFilters]
    ) -> PatternPage:
        return self._run(self._say.patterns(filters, timeout))

    def codes(self, q: str, *, limit: int = 20, timeout: float | None = None) -> CodePage:
        return self._run(self._say.codes(q, limit, timeout))

    def close(self) -> None:
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _run(self, conversation: Conversation[T]) -> T:
        answer = None
        while True:
            try:
                step = conversation.send(answer)
            except StopIteration as end:
                return end.value
            if isinstance(step, Exchange):
                answer = self._transport.exchange(step)
            else:
                time.sleep(step)
