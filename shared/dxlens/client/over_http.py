"""Sends one attempt of a call over HTTP."""

import asyncio
import ssl
from typing import Any

import httpx
import msgspec

from dxlens.api.predictions import NoteError, Prediction, Problem
from dxlens.api.statuses import STATUSES, error_of
from dxlens.client import methods
from dxlens.client.endpoint import Endpoint
from dxlens.client.methods import Attempt
from dxlens.errors import DxlensError, InvalidInputError, UnavailableError

_LONGEST_POLL = 20.0


class _Failure(msgspec.Struct):
    error: Problem | None = None


class _RawResults(msgspec.Struct):
    results: list[msgspec.Raw]


class HttpTransport:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._client = httpx.Client(**_client_settings(endpoint))

    def send(self, attempt: Attempt) -> Any:
        try:
            reply = self._client.request(**_request(attempt))
        except httpx.HTTPError as error:
            return _error_of(error, self._endpoint)
        return _read(reply, attempt)

    def close(self) -> None:
        self._client.close()


class AsyncHttpTransport:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._client = httpx.AsyncClient(**_client_settings(endpoint))

    async def send(self, attempt: Attempt) -> Any:
        try:
            async with asyncio.timeout(attempt.timeout):
                reply = await self._client.request(**_request(attempt))
        except (httpx.HTTPError, TimeoutError) as error:
            return _error_of(error, self._endpoint)
        return _read(reply, attempt)

    async def close(self) -> None:
        await self._client.aclose()


def _client_settings(endpoint: Endpoint) -> dict[str, Any]:
    return {
        "base_url": f"{'https' if endpoint.tls else 'http'}://{endpoint.authority}{endpoint.path}",
        "headers": {"content-type": "application/json", **endpoint.headers},
        "verify": ssl.create_default_context(cafile=endpoint.ca_file),
        "trust_env": not endpoint.local,
    }


def _request(attempt: Attempt) -> dict[str, Any]:
    method, request, timeout = attempt
    parts: dict[str, Any] = {"method": method.verb, "url": method.path, "timeout": timeout}
    parts["headers"] = {"x-request-timeout": f"{max(timeout, 0.001):.3f}"}
    if isinstance(request, methods.JobId):
        parts["url"] = method.path.format(id=request.id)
        if method is methods.WAIT:
            parts["params"] = {"wait": f"{min(timeout, _LONGEST_POLL):.3f}"}
    elif isinstance(request, methods.File):
        parts["content"] = request.data
        parts["headers"]["content-type"] = request.content_type or "application/octet-stream"
    elif method.verb == "GET":
        fields = msgspec.structs.asdict(request).items()
        parts["params"] = {name: value for name, value in fields if value not in (None, "")}
    else:
        try:
            parts["content"] = msgspec.json.encode(request)
        except UnicodeError:
            raise InvalidInputError("A string holds half a surrogate pair.") from None
    return parts


def _read(reply: httpx.Response, attempt: Attempt) -> Any:
    try:
        if not reply.is_success:
            problem = msgspec.json.decode(reply.content, type=_Failure).error
            return (
                error_of(problem.code, problem.message)
                if problem
                else _error_from_other_server(reply)
            )
        if attempt.method is methods.PREDICT_BATCH:
            results = msgspec.json.decode(reply.content, type=_RawResults).results
            return methods.Results([_result(result) for result in results])
        return msgspec.json.decode(reply.content or b"{}", type=attempt.method.answer)
    except msgspec.MsgspecError:
        return _error_from_other_server(reply)


def _result(json: msgspec.Raw) -> Prediction | NoteError:
    try:
        return msgspec.json.decode(json, type=Prediction)
    except msgspec.ValidationError:
        return msgspec.json.decode(json, type=NoteError)


def _error_from_other_server(reply: httpx.Response) -> DxlensError:
    """An answer from a proxy, or from some other server."""
    known = (kind for kind, row in STATUSES.items() if row.http == reply.status_code)
    kind = UnavailableError if reply.status_code == 502 else next(known, DxlensError)
    return kind(f"The answer, with HTTP status {reply.status_code}, is not from dxlens.")


def _error_of(error: Exception, endpoint: Endpoint) -> DxlensError:
    if isinstance(error, httpx.TimeoutException | TimeoutError):
        return endpoint.too_slow()
    return endpoint.unreachable(
        f"{error}. A URL is for the HTTP port; for the gRPC port, give host:port."
    )
