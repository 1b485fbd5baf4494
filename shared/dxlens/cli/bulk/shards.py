"""One shard's results file. It is only appended to, so its length says where to resume."""

import fcntl
import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec

from dxlens.errors import ConflictError, InvalidInputError


class Shard(NamedTuple):
    """Of the input's notes, counted from 0, those that leave `number` when divided by `total`."""

    number: int
    total: int


class Results(NamedTuple):
    """What a shard has written. `stream` takes the rest, and is None if there is no more."""

    path: Path
    stream: BinaryIO | None
    notes: int
    errors: int


class _Line(msgspec.Struct):
    id: str
    error: dict[str, object] | None = None


def fingerprint(files: Sequence[Path]) -> str:
    """A hash of the files' names and contents. Machines may mount them at different paths."""
    digest = hashlib.sha256()
    for path in files:
        if not path.is_file():
            raise InvalidInputError("--out needs files: a pipe cannot be read again to resume.")
        with path.open("rb") as stream:
            digest.update(os.fsencode(path.name) + hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


@contextmanager
def open_results(folder: Path, shard: Shard) -> Iterator[Results]:
    """The file gets its `.jsonl` name only when the block ends without an error."""
    whole = folder / f"shard-{shard.number:05}-of-{shard.total:05}.jsonl"
    partial = whole.with_suffix(".partial")
    with (folder / f".{whole.stem}.lock").open("wb") as lock:
        try:
            # Unlike flock, this lock is not inherited by the workers, and works over NFS.
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise ConflictError(f"Another process is writing {partial}.") from None
        if whole.exists():
            with whole.open("rb") as finished:
                _, notes, errors = _whole_lines(finished)
            yield Results(whole, None, notes, errors)
            return
        with partial.open("a+b") as stream:
            size, notes, errors = _whole_lines(stream)
            stream.truncate(size)
            yield Results(whole, stream, notes, errors)
            stream.flush()
            os.fsync(stream.fileno())
        partial.rename(whole)


def _whole_lines(stream: BinaryIO) -> tuple[int, int, int]:
    """Bytes, notes and errors up to the first line that a kill or a crash left damaged."""
    stream.seek(0)
    decoder = msgspec.json.Decoder(_Line)
    size = notes = errors = 0
    for line in stream:
        try:
            failed = decoder.decode(line).error is not None
        except (msgspec.DecodeError, UnicodeDecodeError):
            break
        if not line.endswith(b"\n"):
            break
        size, notes, errors = size + len(line), notes + 1, errors + failed
    return size, notes, errors
