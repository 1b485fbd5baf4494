"""Checks JWTs against the public keys of one configured issuer."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx
import jwt

from dxlens.api.loopback import is_loopback
from dxlens.errors import SetupError, UnauthenticatedError, UnavailableError

# Asymmetric only: with a shared secret, whoever can check a token can make one.
ALGORITHMS = [f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)]
ALGORITHMS.append("EdDSA")
CLOCK_SKEW_SECONDS = 30
_FETCH_SECONDS = 5

# PyJWT's own messages can quote the token.
_CAUSES: dict[type[Exception], str] = {
    jwt.ExpiredSignatureError: "it has expired",
    jwt.ImmatureSignatureError: "it is not valid yet",
    jwt.InvalidAudienceError: "its aud is not this service",
    jwt.InvalidIssuerError: "its iss is not the configured issuer",
    jwt.InvalidSignatureError: "its signature is wrong",
    jwt.InvalidAlgorithmError: "it is not signed with an asymmetric algorithm",
    LookupError: "its kid is none of the issuer's keys",
}


class Issuer:
    """`keys` is a JWK set's file or URL; without it, OIDC discovery gives the URL.

    A token's own `jku` and `x5u` are never followed.
    """

    def __init__(self, name: str, keys: str | None) -> None:
        self.name = name
        self._fixed: list[jwt.PyJWK] = []
        self._remote: jwt.PyJWKClient | None = None
        self._down_until = 0.0
        # A thread of its own, so that a slow issuer holds up no other work.
        self._thread = ThreadPoolExecutor(1, "jwt")
        if keys is None:
            _check_url(name)
        elif "://" in keys:
            self._remote = _key_client(keys)
        else:
            self._fixed = _read_keys(Path(keys))

    async def claims(self, token: str, audience: str, required: list[str]) -> dict[str, Any]:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._thread, self._verify, token, audience, required)

    def _verify(self, token: str, audience: str, required: list[str]) -> dict[str, Any]:
        try:
            return jwt.decode(
                token,
                self._key(jwt.get_unverified_header(token).get("kid", "")).key,
                ALGORITHMS,
                issuer=[self.name],
                audience=audience,
                leeway=CLOCK_SKEW_SECONDS,
                options={"require": required},
            )
        except jwt.MissingRequiredClaimError as error:
            cause = f"it has no {error.claim}"
        except (jwt.PyJWTError, LookupError, TypeError, ValueError, OverflowError) as error:
            cause = _CAUSES.get(type(error), "it is malformed")
        raise UnauthenticatedError(f"The token is refused: {cause}.")

    def _key(self, kid: str) -> jwt.PyJWK:
        key = jwt.PyJWKClient.match_kid(self._fixed, kid) if self._fixed else self._fetched(kid)
        if key is None:
            raise LookupError
        return key

    def _fetched(self, kid: str) -> jwt.PyJWK | None:
        if time.monotonic() >= self._down_until:
            try:
                self._remote = self._remote or self._discover()
                self._remote.get_signing_keys()
                return _rotated_key(self._remote, kid)
            except (jwt.PyJWTError, httpx.HTTPError, OSError, KeyError, ValueError, SetupError):
                self._down_until = time.monotonic() + _FETCH_SECONDS
        raise UnavailableError("The token issuer's keys cannot be fetched.")

    def _discover(self) -> jwt.PyJWKClient:
        url = self.name.rstrip("/") + "/.well-known/openid-configuration"
        reply = httpx.get(url, timeout=_FETCH_SECONDS).raise_for_status()
        return _key_client(reply.json()["jwks_uri"])


def _rotated_key(client: jwt.PyJWKClient, kid: str) -> jwt.PyJWK | None:
    """The client fetches the set again for a kid that it lacks, at most twice a minute."""
    try:
        return client.get_signing_key(kid)
    except jwt.PyJWKClientConnectionError:
        raise
    except jwt.PyJWKClientError:
        return None


def _key_client(url: str) -> jwt.PyJWKClient:
    _check_url(url)
    return jwt.PyJWKClient(url, timeout=_FETCH_SECONDS)


def _check_url(url: str) -> None:
    parts = urlsplit(url)
    on_loopback = parts.scheme == "http" and is_loopback(parts.hostname or "")
    if parts.scheme != "https" and not on_loopback:
        raise SetupError(f"Signing keys are fetched over https only, and {url} is not.")


def _read_keys(path: Path) -> list[jwt.PyJWK]:
    try:
        keys = jwt.PyJWKSet.from_json(path.read_text(encoding="utf-8-sig")).keys
    except (OSError, ValueError, AttributeError, jwt.PyJWTError):
        raise SetupError(f"{path} cannot be read as a JWK set.") from None
    return keys
