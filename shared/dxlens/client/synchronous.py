"""The blocking client."""

import time
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, Self

from dxlens.client.calls import Call, Calls, T
from dxlens.client.endpoint import Endpoint
from dxlens.client.methods import Attempt
from dxlens.client.over_grpc import GrpcTransport
from dxlens.client.over_http import HttpTransport

P = ParamSpec("P")


def _blocking(
    start: Callable[Concatenate[Calls, P], Call[T]],
) -> Callable[Concatenate["Client", P], T]:
    """A method that runs a call to its end."""

    @wraps(start)
    def method(client: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        call, answer = start(client._calls, *args, **kwargs), None
        while True:
            try:
                step = call.send(answer)
            except StopIteration as end:
                return end.value
            if isinstance(step, Attempt):
                answer = client._transport.send(step)
            else:
                time.sleep(step)

    return method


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
        self._calls = Calls(timeout, retries)

    predict = _blocking(Calls.predict)
    predict_batch = _blocking(Calls.predict_batch)
    predict_encounter = _blocking(Calls.predict_encounter)
    check_claim = _blocking(Calls.check_claim)
    read_document = _blocking(Calls.read_document)
    explain = _blocking(Calls.explain)
    submit_explanation = _blocking(Calls.submit_explanation)
    get_explanation = _blocking(Calls.get_explanation)
    wait_for_explanation = _blocking(Calls.wait_for_explanation)
    cancel_explanation = _blocking(Calls.cancel_explanation)
    delete_explanation = _blocking(Calls.delete_explanation)
    model = _blocking(Calls.model)
    patterns = _blocking(Calls.patterns)
    codes = _blocking(Calls.codes)

    def close(self) -> None:
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
