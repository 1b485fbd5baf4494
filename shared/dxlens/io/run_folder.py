"""An output folder that belongs to one run, so that the run can resume there and no other can."""

import fcntl
import json
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from dxlens.errors import ConflictError

RUN_FILE = "run.json"


def claim_folder(
    folder: Path,
    run: Mapping[str, object],
    defaults: Mapping[str, object] | None = None,
    added_later: Collection[str] = (),
) -> dict[str, Any]:
    """Record the run's inputs and options, or check it against the record. Runs may start at once.

    defaults: values that the first process to start sets for all, such as today's date.
    added_later: names that an earlier release did not record. They are added to its record.
    Returns the record.
    """
    folder.mkdir(parents=True, exist_ok=True)
    wanted = json.loads(json.dumps(run))
    descriptor = os.open(folder / RUN_FILE, os.O_RDWR | os.O_CREAT, 0o666)
    with os.fdopen(descriptor, "r+", encoding="utf-8") as file:
        fcntl.lockf(file, fcntl.LOCK_EX)
        content = file.read()
        before = _parsed(content) if content else wanted
        record = {
            **(defaults or {}),
            **{n: wanted[n] for n in added_later if n in wanted},
            **before,
        }
        if changed := [name for name, value in wanted.items() if record.get(name) != value]:
            raise ConflictError(
                f"{folder} holds the results of another run, which differs in: "
                f"{', '.join(changed)}. Resume it with what it started with, or name a new "
                "--out folder."
            )
        if record != before or not content:
            # A record only grows, so one write covers the old one.
            file.seek(0)
            print(json.dumps(record, indent=2), file=file, flush=True)
            os.fsync(file.fileno())
    return record


def recorded_run(folder: Path) -> dict[str, Any]:
    """Empty if no run has claimed the folder."""
    path = folder / RUN_FILE
    return _parsed(path.read_text("utf-8", "replace")) if path.is_file() else {}


def _parsed(content: str) -> dict[str, Any]:
    try:
        return dict(json.loads(content))
    except (ValueError, TypeError):
        return {}
