"""A gateway's address, and the credentials to send to it."""

import os
import re
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from dxlens.api.loopback import is_loopback
from dxlens.errors import DeadlineError, DxlensError, InvalidInputError, UnavailableError

_ADDRESS_FORMS = (
    "The address must be host:port or grpcs://host:port for gRPC, or an http:// or https:// URL."
)


@dataclass(frozen=True)
class Endpoint:
    http: bool
    tls: bool
    authority: str
    path: str
    # A proxy from the environment must not get notes that were meant for this machine.
    local: bool
    ca_file: Path | None
    headers: dict[str, str] = field(repr=False)

    @classmethod
    def parse(cls, address: str, api_key: str | None, ca_file: str | Path | None) -> "Endpoint":
        bare_scheme = "grpcs" if ca_file else "grpc"
        try:
            url = urlsplit(address if "://" in address else f"{bare_scheme}://{address}")
            http = url.scheme in ("http", "https")
            grpc = url.scheme in ("grpc", "grpcs") and url.port and not url.path.strip("/")
            if not url.hostname or url.username or url.port == 0 or not (http or grpc):
                raise ValueError
        except ValueError:
            raise InvalidInputError(_ADDRESS_FORMS) from None
        tls = url.scheme.endswith("s")
        if ca_file and not tls:
            raise InvalidInputError("ca_file is for TLS, but the address asks for none.")
        return cls(
            http,
            tls,
            url.netloc,
            url.path.rstrip("/"),
            is_loopback(url.hostname),
            _checked_ca_file(Path(ca_file)) if ca_file else None,
            _credentials(api_key or os.environ.get("DXLENS_API_KEY")),
        )

    def unreachable(self, detail: str) -> DxlensError:
        return UnavailableError(f"No answer from {self.authority}: {detail}")

    def too_slow(self) -> DxlensError:
        return DeadlineError(f"No answer from {self.authority} before the deadline.")


def _credentials(key: str | None) -> dict[str, str]:
    if not key:
        return {}
    if not re.fullmatch(r"[!-~]+", key.strip()):
        raise InvalidInputError("The API key must be ASCII, with no spaces.")
    return {"authorization": f"Bearer {key.strip()}"}


def _checked_ca_file(path: Path) -> Path:
    try:
        ssl.create_default_context(cafile=path)
    except OSError:
        raise InvalidInputError(f"{path} cannot be read as PEM certificates.") from None
    return path
