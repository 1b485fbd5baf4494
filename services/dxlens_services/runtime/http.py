"""Routes and requests. They run on bare ASGI, because BentoML's middleware costs 0.6 ms a call."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple

import msgspec
import starlette.requests
from starlette.responses import Response
from starlette.routing import compile_path
from starlette.types import Receive, Scope

from dxlens.api import limits
from dxlens.api.predictions import Problem
from dxlens.errors import DxlensError, TooLargeError, UnsupportedMediaError
from dxlens_services.runtime.admission import Admission
from dxlens_services.runtime.calls import Call, Caller, HungUpError

JSON = "application/json"


class Request(starlette.requests.Request):
    """Starlette's request, with a body that is counted as it arrives."""

    def __init__(self, scope: Scope, receive: Receive, call: Call, admission: Admission) -> None:
        super().__init__(scope, receive)
        self._call = call
        self._admission = admission

    async def body(self) -> bytes:
        """The body, whatever its media type. It can be read once."""
        headers = self._call.headers
        if headers.get("content-encoding", "identity") != "identity":
            raise UnsupportedMediaError("Send the request without a Content-Encoding.")
        _check_size(int(headers.get("content-length", 0)))
        content = bytearray()
        while True:
            message = await self._admission.uploads.wait_for(self._call, self._receive)
            if message["type"] != "http.request":
                raise HungUpError
            part, more = message.get("body", b""), message.get("more_body")
            _check_size(len(content) + len(part))
            self._admission.hold(self._call, len(content) + len(part))
            if not (more or content):
                return part
            content += part
            if not more:
                return bytes(content)


def _check_size(size: int) -> None:
    if size > limits.MAX_REQUEST_BYTES:
        raise TooLargeError(f"The request is larger than {limits.MAX_REQUEST_BYTES >> 20} MB.")


def json_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type=JSON)


def render_problem(error: DxlensError) -> tuple[bytes, str]:
    return msgspec.json.encode({"error": Problem.of(error)}), JSON


class Route(NamedTuple):
    """One method on one path, such as /v1/explanations/{id}.

    name: the call's name in metrics and logs.
    public: the caller is not identified, and the call is not audited.
    identify: stands in for the service's own way to identify a caller.
    render_error: gives the body and the media type of a failure.
    waits: a long poll.
    """

    method: str
    path: str
    name: str
    handler: Callable[[Request, Call], Awaitable[Response]]
    public: bool = False
    identify: Callable[[Request], Awaitable[Caller]] | None = None
    render_error: Callable[[DxlensError], tuple[bytes, str]] = render_problem
    waits: bool = False


class Router:
    """A fixed path wins. Among paths with parameters, the first that matches does."""

    def __init__(self, routes: Sequence[Route]) -> None:
        self._fixed = {(r.method, r.path): r for r in routes if "{" not in r.path}
        self._patterns = [(compile_path(route.path)[0], route) for route in routes]

    def find(self, method: str, path: str) -> tuple[Route | None, dict[str, Any]]:
        if route := self._fixed.get((method, path)):
            return route, {}
        method = "GET" if method == "HEAD" else method
        for pattern, route in self._patterns:
            if route.method == method and (match := pattern.fullmatch(path)):
                return route, match.groupdict()
        return None, {}

    def routes_at(self, path: str) -> list[Route]:
        matching = [route for pattern, route in self._patterns if pattern.fullmatch(path)]
        return [route for route in matching if route.path == matching[0].path]
