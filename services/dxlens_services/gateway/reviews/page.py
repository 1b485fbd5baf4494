"""Serves the review page's files. They hold no data: the page calls /v1 as any client does."""

from hashlib import sha256

from starlette.responses import Response

from dxlens.errors import NotFoundError
from dxlens.web.assets import Asset, load_assets
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.http import Request, Route

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "content-security-policy": _POLICY,
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cache-control": "no-cache",
}


def review_routes() -> list[Route]:
    assets = load_assets()

    async def serve(request: Request, call: Call) -> Response:
        asset = assets.get(request.path_params.get("name", "index.html"))
        if asset is None:
            raise NotFoundError("There is nothing at this path.")
        return _respond(asset, call.headers.get("if-none-match"))

    return [
        Route("GET", path, "ReviewPage", serve, public=True)
        for path in ("/", "/static/{name:path}")
    ]


def _respond(asset: Asset, cached_tag: str | None) -> Response:
    headers = {**_HEADERS, "etag": f'"{sha256(asset.content).hexdigest()[:16]}"'}
    if cached_tag == headers["etag"]:
        return Response(status_code=304, headers=headers)
    return Response(asset.content, headers=headers, media_type=asset.media_type)
