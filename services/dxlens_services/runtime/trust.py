"""How the services know each other: a shared secret, certificates and their versions."""

import hmac
from pathlib import Path

import grpc

from dxlens.errors import UnauthenticatedError, UnavailableError
from dxlens.io.bundle import Bundle
from dxlens.terminology.version import terminology_version
from dxlens_services.runtime.admission import Policy
from dxlens_services.runtime.calls import Call, Caller
from dxlens_services.runtime.settings import Settings

VERSION = "dxlens-model-version"


class _OwnService:
    name = "service"

    def require(self, scope: str, /) -> None:
        pass


OWN_SERVICE = _OwnService()


def service_version(bundle: Bundle) -> str:
    """What services must share to work together: their messages hold positions in both."""
    return f"{bundle.version}+{terminology_version()}"


def holds_secret(call: Call, settings: Settings) -> bool:
    given = call.headers.get("authorization", "")
    return settings.secret is not None and hmac.compare_digest(
        given.encode(), f"Bearer {settings.secret}".encode()
    )


def inner_policy(settings: Settings, version: str) -> Policy:
    """Without a secret, the TLS handshake has already checked the caller's certificate."""

    async def identify(call: Call) -> Caller:
        if settings.secret and not holds_secret(call, settings):
            raise UnauthenticatedError("This service answers only holders of the secret.")
        if call.headers.get(VERSION) != version:
            raise UnavailableError(f"This replica runs another model or terminology ({version}).")
        return OWN_SERVICE

    return Policy(identify, inner=True)


def health_name(version: str) -> str:
    """Callers watch the health of this name, so they pick only replicas of their own version."""
    return f"dxlens.model/{version}"


def server_credentials(settings: Settings, *, inner: bool) -> grpc.ServerCredentials | None:
    if not (settings.tls_cert and settings.tls_key):
        return None
    pair = (Path(settings.tls_key).read_bytes(), Path(settings.tls_cert).read_bytes())
    authority = _read(settings.tls_client_ca) if inner else None
    return grpc.ssl_server_credentials([pair], authority, authority is not None)


def channel_credentials(settings: Settings) -> grpc.ChannelCredentials | None:
    if not settings.tls_ca:
        return None
    return grpc.ssl_channel_credentials(
        _read(settings.tls_ca), _read(settings.tls_key), _read(settings.tls_cert)
    )


def _read(path: str | None) -> bytes | None:
    return Path(path).read_bytes() if path else None
