"""The audit log: who, when, which documents, which model, what outcome. Never a note's text."""

import hashlib
import os
import re
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from dxlens.api import limits
from dxlens.errors import SetupError, UnavailableError

_REOPEN_SECONDS = 1.0
_PLAIN_ID = re.compile(rf"[!-~]{{0,{limits.MAX_ID_CHARACTERS}}}")


class AuditEntry(msgspec.Struct, omit_defaults=True, gc=False):
    """`failures` maps a position in `documents` to the kind of error that the note got."""

    time: datetime
    request_id: str
    caller: str
    action: str
    documents: Sequence[str]
    model_version: str
    outcome: str
    failures: Mapping[int, str] | None = None


class AuditLog:
    """One appending write a call: processes can share the file, and a kill loses no line."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._encoder = msgspec.json.Encoder()
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._open()
        except OSError as error:
            raise SetupError(f"The audit log {path} cannot be opened: {error.strerror}.") from None

    def record(
        self,
        *,
        request_id: str,
        caller: str,
        action: str,
        documents: Sequence[str],
        failures: Mapping[int, str],
        model_version: str,
        outcome: str,
    ) -> None:
        """Raises UnavailableError when the line cannot be written: no answer goes unrecorded."""
        named = [name if _PLAIN_ID.fullmatch(name) else _digest(name) for name in documents]
        now = datetime.now(UTC)
        entry = AuditEntry(now, request_id, caller, action, named, model_version, outcome)
        entry.failures = failures or None
        line = self._encoder.encode(entry) + b"\n"
        try:
            if time.monotonic() >= self._reopen_at:
                self._follow_rotation()
            complete = os.write(self._file, line) == len(line)
        except OSError:
            complete = False
        if not complete:
            raise UnavailableError("The audit log cannot be written, so no answer is given.")

    def close(self) -> None:
        os.close(self._file)

    def _open(self) -> None:
        self._file = os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        self._reopen_at = time.monotonic() + _REOPEN_SECONDS

    def _follow_rotation(self) -> None:
        previous = self._file
        self._open()
        os.close(previous)


def _digest(name: str) -> str:
    """An id with spaces, or a very long one, may be a note in the wrong field."""
    return "sha256:" + hashlib.sha256(name.encode(errors="replace")).hexdigest()
