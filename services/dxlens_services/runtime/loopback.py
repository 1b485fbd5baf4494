"""Keeps web pages away from a service that trusts everyone on its own machine."""

from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.types import Scope

from dxlens.api.loopback import is_loopback
from dxlens.errors import ForbiddenError


def check_local(scope: Scope, headers: Mapping[str, str], public_url: str | None) -> None:
    host = headers.get("host", "")
    public_host = urlsplit(public_url).netloc if public_url else None
    # `bentoml serve --host` can listen more widely than the settings, and their checks, assumed.
    if not _is_local(scope["server"][0]):
        raise ForbiddenError("This service is set up for loopback only. Set DXLENS_HOST.")
    # A foreign name that resolves to this machine is how DNS rebinding looks.
    if host != public_host and not _is_local(host):
        raise ForbiddenError("The Host header names another site. Use localhost or --public-url.")
    origin = headers.get("origin")
    foreign_origin = origin is not None and origin.partition("://")[2] not in (host, public_host)
    foreign_site = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if foreign_origin or (foreign_site and not _follows_link(scope, headers)):
        raise ForbiddenError("Requests from other sites are refused.")


@lru_cache(maxsize=64)
def _is_local(host: str) -> bool:
    host = host.lower()
    name, _, port = host.rpartition(":")
    return is_loopback(host.strip("[]")) or (port.isdigit() and is_loopback(name.strip("[]")))


def _follows_link(scope: Scope, headers: Mapping[str, str]) -> bool:
    page = scope["method"] == "GET" and scope["path"] == "/"
    return page and headers.get("sec-fetch-dest") == "document"
