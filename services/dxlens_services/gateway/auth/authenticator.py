"""Turns an Authorization header into a principal."""

import hmac
import time
from pathlib import Path
from typing import Any

from dxlens.errors import SetupError, UnauthenticatedError
from dxlens_services.gateway.auth.api_keys import ApiKeys
from dxlens_services.gateway.auth.issuer import Issuer
from dxlens_services.gateway.auth.principal import LINK_USER, LOCAL_USER, SCOPES, Principal
from dxlens_services.gateway.auth.settings import AccessSettings
from dxlens_services.runtime.secret_files import stored_secret

_REMEMBERED_TOKENS = 4096
_REMEMBER_SECONDS = 60


class Authenticator:
    """With no credentials configured, which loopback alone allows, everyone is the local user."""

    def __init__(self, settings: AccessSettings, state_folder: Path) -> None:
        _check(settings)
        self.settings = settings
        self.ehr = Issuer(settings.cds_issuer, settings.cds_keys) if settings.cds_issuer else None
        self._oidc = Issuer(settings.jwt_issuer, settings.jwt_keys) if settings.jwt_issuer else None
        self._link = None if settings.has_credentials else f"Bearer {link_token(state_folder)}"
        self._keys = ApiKeys(settings)
        self._verified: dict[str, tuple[Principal, float]] = {}

    async def identify(self, authorization: str) -> Principal:
        if self._link:
            has_link = hmac.compare_digest(authorization.encode(), self._link.encode())
            return LINK_USER if has_link else LOCAL_USER
        token = bearer_token(authorization)
        if holder := self._keys.holder(token):
            return holder
        if self._oidc is None or token.count(".") != 2:
            raise UnauthenticatedError("The API key or token is not known.")
        principal, until = self._verified.get(token, (None, 0.0))
        if principal is None or time.time() >= until:
            principal = await self._verify(self._oidc, token)
        return principal

    async def _verify(self, issuer: Issuer, token: str) -> Principal:
        claims = await issuer.claims(token, self.settings.jwt_audience or "", ["exp", "sub"])
        principal = Principal(f"jwt:{claims['sub']}", _scopes(claims))
        if len(self._verified) >= _REMEMBERED_TOKENS:
            self._verified.clear()
        # A signature check costs as much as a prediction, so a token is checked once a minute.
        until = min(float(claims["exp"]), time.time() + _REMEMBER_SECONDS)
        self._verified[token] = (principal, until)
        return principal


def link_token(state_folder: Path) -> str:
    """The token in the private link to the review page. It outlives a restart."""
    return stored_secret(state_folder / "review-token")


def bearer_token(authorization: str) -> str:
    scheme, _, token = authorization.partition(" ")
    if scheme.lower() != "bearer":
        raise UnauthenticatedError("Send an API key or a token as `Authorization: Bearer ...`.")
    return token.strip()


def _scopes(claims: dict[str, Any]) -> frozenset[str]:
    """RFC 9068 names the claim `scope`; Okta uses `scp`, and Entra ID `scp` or `roles`."""
    granted: list[str] = []
    for name in ("scope", "scp", "roles"):
        value = claims.get(name)
        granted += map(str, value) if isinstance(value, list) else str(value).split()
    return SCOPES.intersection(granted)


def _check(settings: AccessSettings) -> None:
    needs = {
        "jwt_issuer": ["jwt_audience"],
        "jwt_audience": ["jwt_issuer"],
        "jwt_keys": ["jwt_issuer"],
        "cds_issuer": ["cds_keys", "public_url"],
        "cds_keys": ["cds_issuer"],
        "audit_keep": ["audit_rotate_mb"],
    }
    for given, others in needs.items():
        for other in others:
            if getattr(settings, given) and not getattr(settings, other):
                raise SetupError(f"--{given} needs --{other} too.".replace("_", "-"))
