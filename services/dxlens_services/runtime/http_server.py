"""Serves routes under admission control, and leaves the probes and the metrics to BentoML."""

import math
from collections.abc import Sequence

from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from dxlens.api.statuses import status_of
from dxlens.errors import DxlensError, InvalidInputError, NotFoundError, UnauthenticatedError
from dxlens_services.runtime import trust
from dxlens_services.runtime.admission import Admission
from dxlens_services.runtime.calls import REQUEST_ID, Call, HungUpError
from dxlens_services.runtime.http import Request, Route, Router, render_problem
from dxlens_services.runtime.http_connections import CONNECTION, Connection
from dxlens_services.runtime.loopback import check_local
from dxlens_services.runtime.settings import Settings

TIMEOUT = "x-request-timeout"
_BENTOML_PATHS = frozenset({"/livez", "/healthz", "/readyz", "/metrics"})
_CLIENT_CLOSED_REQUEST = 499
_REQUEST_ID = REQUEST_ID.encode()


class HttpServer:
    def __init__(
        self,
        routes: Sequence[Route],
        admission: Admission,
        settings: Settings,
        public_url: str | None,
    ) -> None:
        self._router = Router(routes)
        self._admission = admission
        self._settings = settings
        self._on_loopback = settings.on_loopback
        self._public_url = public_url

    async def serve(self, scope: Scope, receive: Receive, send: Send, bentoml: ASGIApp) -> None:
        headers = {name.decode(): value.decode("latin-1") for name, value in scope["headers"]}
        if scope["path"] in _BENTOML_PATHS and scope["method"] in ("GET", "HEAD"):
            app = await self._guard_bentoml(scope, headers) or bentoml
        else:
            app = await self._respond(scope, receive, headers)
        await app(scope, receive, send)

    async def _respond(self, scope: Scope, receive: Receive, headers: dict[str, str]) -> Response:
        admission = self._admission
        found, scope["path_params"] = self._router.find(scope["method"], scope["path"])
        route = found or self._no_route(scope["path"])
        seconds = _seconds(headers[TIMEOUT]) if TIMEOUT in headers else None
        call = admission.open(route.name, "http", headers, seconds or None, route.waits)

        # Under `bentoml serve` the connections are BentoML's, and there is none here.
        connection: Connection | None = scope.get("state", {}).get(CONNECTION)
        if connection is not None:
            connection.call = call

        async def answer() -> Response:
            if self._on_loopback:
                check_local(scope, headers, self._public_url)
            request = Request(scope, receive, call, admission)
            if route.identify is not None:
                call.principal = await route.identify(request)
            elif not route.public:
                call.principal = await admission.policy.identify(call)
            if seconds == 0:
                raise InvalidInputError("X-Request-Timeout must be a positive number of seconds.")
            response = await route.handler(request, call)
            if connection is not None and connection.transport.is_closing():
                raise HungUpError
            return response

        try:
            response = await admission.run(call, answer, public=route.public)
        except HungUpError:
            response = Response(status_code=_CLIENT_CLOSED_REQUEST)
        except DxlensError as error:
            response = _failure(error, *route.render_error(error))
        response.raw_headers.append((_REQUEST_ID, call.id.encode()))
        return response

    def _no_route(self, path: str) -> Route:
        others = self._router.routes_at(path)
        allowed = ", ".join(sorted({route.method for route in others}))
        render = others[0].render_error if others else render_problem

        async def refuse(request: Request, call: Call) -> Response:
            if not allowed:
                raise NotFoundError("There is nothing at this path.")
            content, media_type = render(InvalidInputError(f"This path takes {allowed}."))
            return Response(content, 405, {"allow": allowed}, media_type)

        return Route("", "", "unknown", refuse, public=True, render_error=render)

    async def _guard_bentoml(self, scope: Scope, headers: dict[str, str]) -> Response | None:
        """The metrics count the codes of recent notes, so they need a credential if any is set."""
        call = Call("metrics", "http", headers, self._settings.timeout)
        try:
            if self._on_loopback:
                check_local(scope, headers, self._public_url)
            if scope["path"] == "/metrics" and not trust.holds_secret(call, self._settings):
                if not self._admission.policy.inner:
                    await self._admission.policy.identify(call)
                elif self._settings.secret:
                    raise UnauthenticatedError("Send the secret as `Authorization: Bearer ...`.")
        except DxlensError as error:
            return _failure(error, *render_problem(error))
        return None


def _seconds(header: str) -> float:
    """Zero stands for a value that is not valid."""
    try:
        seconds = float(header)
    except ValueError:
        return 0
    return seconds if 0 < seconds < math.inf else 0


def _failure(error: DxlensError, content: bytes, media_type: str) -> Response:
    headers = {}
    if error.retryable:
        headers["retry-after"] = "1"
    if isinstance(error, UnauthenticatedError):
        headers["www-authenticate"] = "Bearer"
    return Response(content, status_of(error).http, headers, media_type)
