"""An output folder that belongs to one run, so that the run can resume there and no other can."""

import fcntl
import json
import os
from collections.abc import Mapping
from pathlib import Path

from dxlens.errors import ConflictError

RUN_FILE = "run.json"


def claim_folder(folder: Path, run: Mapping[str, object]) -> None:
    """Record what the run rests on, or check it against the record. Runs may start at once."""
    folder.mkdir(parents=True, exist_ok=True)
    content = json.dumps(run, indent=2)
    with (folder / RUN_FILE).open("a+", encoding="utf-8") as record:
        fcntl.lockf(record, fcntl.LOCK_EX)
        record.seek(0)
        recorded = record.read()
        if not recorded:
            print(content, file=record, flush=True)
            os.fsync(record.fileno())
            return
    try:
        before = dict(json.loads(recorded))
    except (ValueError, TypeError):
        before = {}
    if changed := [
        name for name, value in json.loads(content).items() if before.get(name) != value
    ]:
        raise ConflictError(
            f"{folder} holds the results of another run, which differs in: {', '.join(changed)}. "
            "Resume it with what it started with, or name a new --out folder."
        )
