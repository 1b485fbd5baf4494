"""A shard run's folder. A results file is only appended to, so its length says where to resume."""

import datetime
import fcntl
import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec

from dxlens.cli.bulk.cases import CaseReader
from dxlens.cli.bulk.inputs import Input
from dxlens.coder import Coder
from dxlens.errors import ConflictError, InvalidInputError
from dxlens.io.bundle import DEMO
from dxlens.io.private import open_private
from dxlens.io.run_folder import claim_folder, recorded_run
from dxlens.tabular.answers import CodingOptions
from dxlens.terminology.version import terminology_version

_FIRST_DEMO = "1a8061246f47"
# What the first release did not record. Its runs get these when they resume.
_ADDED_LATER = ("terminology", "date", "setting_given", "later_model")


class Shard(NamedTuple):
    """Every `total`th note of the input, starting at `number`, which counts from 0."""

    number: int
    total: int

    @classmethod
    def parse(cls, text: str) -> "Shard":
        match = re.fullmatch(r"(\d{1,5})/([1-9]\d{0,4})", text)
        if not match or int(match[1]) > int(match[2]):
            raise InvalidInputError("--shard is written I/N, as in 0/4, with I from 0 to N-1.")
        # N/N is 0/N, so that schedulers that count from 1 cover every note once too.
        return cls(int(match[1]) % int(match[2]), int(match[2]))


class ShardFile(NamedTuple):
    """What a shard has written. `stream` takes the rest, and is None if there is no more."""

    path: Path
    stream: BinaryIO | None
    notes: int
    errors: int


class _Line(msgspec.Struct):
    id: str
    error: dict[str, object] | None = None


def predates_whole_folders(folder: Path) -> bool:
    """Whether the run began when a folder stood for the .txt files at its top, and no others."""
    run = recorded_run(folder)
    return "shards" in run and "whole_folders" not in run


def claim_run(
    folder: Path,
    coder: Coder,
    inputs: Sequence[Input],
    reader: CaseReader,
    options: CodingOptions,
    shard: Shard,
) -> str:
    """Tie the folder to this run. Returns the run's date, for the notes that have none."""
    run = {
        "model": coder.bundle.version,
        "terminology": terminology_version(),
        "input": _fingerprint(inputs),
        "shards": shard.total,
        **{name: value or None for name, value in asdict(reader.columns).items()},
        "encoding": reader.encoding or "utf-8-sig",
        **asdict(options),
        "setting": options.setting or "inpatient",
        "setting_given": options.setting is not None,
        "whole_folders": None if predates_whole_folders(folder) else True,
    }
    # An upgrade replaces the demo model, and must not strand a run that began with the first one.
    if recorded_run(folder).get("model") == _FIRST_DEMO and coder.bundle.path == DEMO:
        run |= {"model": _FIRST_DEMO, "later_model": coder.bundle.version}
    if options.date is None:
        del run["date"]
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    today = {"date": datetime.date.today().isoformat()}
    return str(claim_folder(folder, run, today, _ADDED_LATER)["date"])


def _fingerprint(inputs: Sequence[Input]) -> str:
    """A hash of the files' names and contents. Machines may mount them at different paths."""
    digest = hashlib.sha256()
    for name, path in ((each.name, path) for each in inputs for path in each.files):
        if not path.is_file():
            raise InvalidInputError("--out needs files: a pipe cannot be read again to resume.")
        id_part = name.encode() if "/" in name else os.fsencode(path.name)
        with path.open("rb") as stream:
            digest.update(id_part + hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


@contextmanager
def open_results(folder: Path, shard: Shard) -> Iterator[ShardFile]:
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
            with open(whole, "rb", opener=open_private) as finished:
                _, notes, errors = _whole_lines(finished)
            yield ShardFile(whole, None, notes, errors)
            return
        with open(partial, "a+b", opener=open_private) as stream:
            size, notes, errors = _whole_lines(stream)
            stream.truncate(size)
            yield ShardFile(whole, stream, notes, errors)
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
