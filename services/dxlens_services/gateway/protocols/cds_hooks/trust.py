"""Identifies an EHR by the JWT that it signs for each call."""

import asyncio
import hashlib
import time
from concurrent.futures import ThreadPoolExecutor

import jwt

from dxlens.errors import UnauthenticatedError
from dxlens_services.gateway.auth.authenticator import Authenticator, bearer_token
from dxlens_services.gateway.auth.issuer import CLOCK_SKEW_SECONDS, Issuer
from dxlens_services.gateway.auth.principal import Principal
from dxlens_services.gateway.protocols.cds_hooks.used_tokens import TokensInRedis, TokensInSqlite
from dxlens_services.runtime.http import Request
from dxlens_services.runtime.settings import Settings

# A used token is remembered until it expires, so its life is bounded.
MAX_LIFE_SECONDS = 3600


class EhrTrust:
    """A token from the configured EHR is checked as CDS Hooks says; any other, as on /v1."""

    def __init__(self, authenticator: Authenticator, settings: Settings) -> None:
        self._authenticator = authenticator
        self._base_url = (authenticator.settings.public_url or "").rstrip("/")
        self._thread = ThreadPoolExecutor(1, "used-tokens")
        self._used = (
            TokensInRedis(settings.redis)
            if settings.redis and authenticator.ehr
            else TokensInSqlite(settings.state_folder / "used-tokens.sqlite")
        )

    async def identify(self, request: Request) -> Principal:
        authorization = request.headers.get("authorization", "")
        ehr = self._authenticator.ehr
        if ehr is None or not _claims_to_be(ehr, token := bearer_token(authorization)):
            return await self._authenticator.identify(authorization)
        # The audience comes from the settings: a caller chooses its own Host header.
        audience = self._base_url + request.scope["path"]
        claims = await ehr.claims(token, audience, ["exp", "iat", "jti"])
        if int(claims["exp"]) > time.time() + MAX_LIFE_SECONDS + CLOCK_SKEW_SECONDS:
            raise UnauthenticatedError("The token is refused: it is valid for more than an hour.")
        digest = hashlib.sha256(ascii((ehr.name, claims["jti"])).encode()).hexdigest()
        until = int(claims["exp"]) + 2 * CLOCK_SKEW_SECONDS
        loop = asyncio.get_running_loop()
        if not await loop.run_in_executor(self._thread, self._used.first_use, digest, until):
            raise UnauthenticatedError("The token is refused: its jti has been used.")
        names = (ehr.name, claims.get("tenant"), claims.get("sub"))
        return Principal("cds:" + " ".join(map(str, filter(None, names))), frozenset({"predict"}))


def _claims_to_be(issuer: Issuer, token: str) -> bool:
    try:
        return jwt.decode(token, options={"verify_signature": False}).get("iss") == issuer.name
    except jwt.PyJWTError:
        return False
