"""The audit log: who, when, which documents, which model, what outcome. Never a note's text."""

import fcntl
import glob
import hashlib
import logging
import mmap
import os
import re
import stat
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import msgspec

from dxlens.api import limits
from dxlens.errors import SetupError, UnavailableError

log = logging.getLogger(__name__)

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


class Rotation(NamedTuple):
    """Start a new file at `size` bytes, and keep the newest `keep` old ones. None keeps all."""

    size: int
    keep: int | None


def shared_number() -> memoryview:
    """One integer, at index 0, that this process shares with those that it forks."""
    return memoryview(mmap.mmap(-1, 8)).cast("q")


class AuditLog:
    """One appending write a call: processes can share the file, and a kill loses no line.

    refused_bytes: from `shared_number`. While the log cannot be written, it holds the size of the
        line that failed, so that every process of the gateway knows.
    """

    def __init__(
        self, path: Path, refused_bytes: memoryview, rotation: Rotation | None = None
    ) -> None:
        self._path = path
        self._refused_bytes = refused_bytes
        self._rotation = rotation
        self._encoder = msgspec.json.Encoder()
        try:
            self._open()
        except OSError as error:
            raise SetupError(f"The audit log {path} cannot be opened: {error.strerror}.") from None
        with suppress(OSError):
            self._end_torn_line()

    @property
    def failing(self) -> bool:
        return self._refused_bytes[0] > 0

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
            self._append(line)
        except OSError as error:
            if not self.failing:
                fields = {"path": self._path, "cause": error.strerror}
                log.error("The audit log cannot be written, so calls are refused.", extra=fields)
            self._refused_bytes[0] = len(line)
            raise UnavailableError(
                "The audit log cannot be written, so no answer is given."
            ) from None

    def try_recovery(self) -> None:
        """A gateway that is not ready gets no calls, so it tests the file with blank space."""
        if self.failing:
            with suppress(OSError):
                self._append(b" " * self._refused_bytes[0], take_back=True)
                self._refused_bytes[0] = 0
                log.warning("The audit log can be written again.")

    def close(self) -> None:
        os.close(self._file)

    def _append(self, content: bytes, *, take_back: bool = False) -> None:
        """All of it or none of it. A full disk can take the first part of a write."""
        if time.monotonic() >= self._reopen_at:
            self._reopen()
        written = 0
        with self._locked():
            try:
                while written < len(content):
                    written += os.write(self._file, content[written:])
            finally:
                if written and (take_back or written < len(content)) and self._is_regular:
                    os.ftruncate(self._file, os.fstat(self._file).st_size - written)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        fcntl.flock(self._file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(self._file, fcntl.LOCK_UN)

    def _open(self) -> None:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._file = os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        self._is_regular = stat.S_ISREG(os.fstat(self._file).st_mode)
        self._reopen_at = time.monotonic() + _REOPEN_SECONDS

    def _end_torn_line(self) -> None:
        """A power cut can leave half a line, which would spoil the next."""
        with self._locked():
            if self._is_regular and (size := os.fstat(self._file).st_size):
                with self._path.open("rb") as file:
                    if os.pread(file.fileno(), 1, size - 1) != b"\n":
                        os.write(self._file, b"\n")

    def _reopen(self) -> None:
        """The file may have been renamed, by us, by another process or by logrotate."""
        if self._rotation and self._is_regular:
            with self._locked(), suppress(FileNotFoundError):
                own = os.fstat(self._file)
                if own.st_size >= self._rotation.size and os.path.samestat(own, self._path.lstat()):
                    _rotate(self._path, self._rotation.keep)
        previous = self._file
        self._open()
        os.close(previous)


def _rotate(path: Path, keep: int | None) -> None:
    path.rename(f"{path}.{datetime.now(UTC):%Y%m%dT%H%M%S%fZ}")
    if keep is not None:
        for old in sorted(path.parent.glob(f"{glob.escape(path.name)}.????????T*Z"))[:-keep]:
            old.unlink()


def _digest(name: str) -> str:
    """An id with spaces, or a very long one, may be a note in the wrong field."""
    return "sha256:" + hashlib.sha256(name.encode(errors="replace")).hexdigest()
