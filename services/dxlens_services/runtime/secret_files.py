"""Secrets that a service makes for itself and keeps in its state folder."""

import contextlib
import os
import secrets
import tempfile
from pathlib import Path

from dxlens.errors import SetupError


def stored_secret(path: Path) -> str:
    """The secret in this file, which is made on first use, for its owner only."""
    try:
        if not path.exists():
            _create(path)
        secret = path.read_text(errors="replace").strip()
    except OSError as error:
        raise SetupError(f"{path} cannot be used: {error.strerror}. Set --state.") from None
    if not secret:
        raise SetupError(f"{path} is empty. Restore it, or delete it to get a new secret.")
    return secret


def _create(path: Path) -> None:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(secrets.token_urlsafe(32))
        draft.flush()
        os.fsync(draft.fileno())
        # Of several processes that start together, the first wins.
        with contextlib.suppress(FileExistsError):
            os.link(draft.name, path)
