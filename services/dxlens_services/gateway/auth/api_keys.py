"""API keys, held only as digests, so that the time of a look-up says nothing about them."""

import hashlib
import re
from pathlib import Path

from dxlens.errors import SetupError
from dxlens_services.gateway.auth.principal import SCOPES, Principal
from dxlens_services.gateway.auth.settings import AccessSettings

_KEY = re.compile(r"[!-~]{16,}")


class ApiKeys:
    def __init__(self, settings: AccessSettings) -> None:
        self._holders: dict[bytes, Principal] = {}
        if settings.api_key:
            self._add("--api-key", "default", settings.api_key, "predict,explain")
        if settings.review_key:
            self._add("--review-key", "reviewer", settings.review_key, "predict,explain,review")
        if settings.api_keys:
            self._read(Path(settings.api_keys))

    def holder(self, key: str) -> Principal | None:
        return self._holders.get(_digest(key))

    def _read(self, path: Path) -> None:
        try:
            lines = path.read_text(encoding="utf-8-sig").splitlines()
        except (OSError, UnicodeError):
            raise SetupError(f"The API keys in {path} cannot be read as UTF-8 text.") from None
        for number, line in enumerate(lines, 1):
            fields = line.split(maxsplit=2)
            if not fields or fields[0].startswith("#"):
                continue
            if len(fields) != 3:
                raise SetupError(f"{path}, line {number}: write NAME KEY SCOPE[,SCOPE].")
            self._add(f"{path}, line {number}", *fields)
        if not self._holders:
            raise SetupError(f"{path} holds no API key.")

    def _add(self, place: str, name: str, key: str, scope_list: str) -> None:
        scopes = frozenset(scope_list.replace(",", " ").split())
        if not _KEY.fullmatch(key):
            raise SetupError(
                f"{place}: a key needs at least 16 ASCII characters and no space. "
                "Make one with `openssl rand -hex 32`."
            )
        if not scopes <= SCOPES:
            raise SetupError(f"{place}: the scopes are predict, explain, records and review.")
        if self.holder(key):
            raise SetupError(f"{place}: this key is already in use.")
        self._holders[_digest(key)] = Principal(f"key:{name}", scopes)


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="replace")).digest()
