"""Jobs in a SQLite file, for a service on one machine."""

import json
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from dxlens.errors import SetupError
from dxlens_services.explainer.store import StoredJob, StoreDownError, queue_full

# The content comes last, so that reading the other columns never touches its pages.
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS jobs (
    id TEXT PRIMARY KEY, revision TEXT NOT NULL, due REAL NOT NULL, pending_since REAL,
    content BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS jobs_due ON jobs (due);
CREATE INDEX IF NOT EXISTS jobs_pending ON jobs (pending_since) WHERE pending_since NOT NULL;
"""


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self._lock = threading.Lock()
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
            self._database = sqlite3.connect(
                path, timeout=2, isolation_level=None, check_same_thread=False
            )
            self._database.executescript(_SCHEMA)
        except (OSError, sqlite3.Error) as error:
            raise SetupError(f"The job store {path} cannot be opened: {error}.") from None

    def now(self) -> float:
        return time.time()

    def get(self, job_id: str) -> tuple[str, bytes] | None:
        with self._connected() as database:
            query = "SELECT revision, content FROM jobs WHERE id = ?"
            return database.execute(query, (job_id,)).fetchone()

    def revisions(self, job_ids: Sequence[str]) -> list[str | None]:
        with self._connected() as database:
            query = "SELECT id, revision FROM jobs WHERE id IN (SELECT value FROM json_each(?))"
            found = dict(database.execute(query, (json.dumps(job_ids),)))
        return [found.get(job_id) for job_id in job_ids]

    def swap(
        self, job_id: str, expected: str | None, entry: StoredJob | None, capacity: int
    ) -> bool:
        with self._connected() as database:
            with database:
                database.execute("BEGIN IMMEDIATE")
                query = "SELECT revision FROM jobs WHERE id = ?"
                if database.execute(query, (job_id,)).fetchone() != (expected and (expected,)):
                    return False
                if entry is not None:
                    self._write(job_id, entry, capacity if expected is None else None)
                    return True
                database.execute("DELETE FROM jobs WHERE id = ?", (job_id,))
            # The log would otherwise keep a copy of what was deleted.
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            return True

    def due(self, now: float, limit: int) -> list[str]:
        with self._connected() as database:
            query = "SELECT id FROM jobs WHERE due <= ? ORDER BY due LIMIT ?"
            return [job_id for (job_id,) in database.execute(query, (now, limit))]

    def pending(self) -> dict[str, float]:
        with self._connected() as database:
            query = "SELECT id, pending_since FROM jobs WHERE pending_since NOT NULL ORDER BY 2"
            return dict(database.execute(query))

    def close(self) -> None:
        with self._connected() as database:
            database.close()

    def _write(self, job_id: str, entry: StoredJob, capacity: int | None) -> None:
        query = "SELECT count(*) FROM jobs WHERE pending_since NOT NULL"
        if capacity is not None and self._database.execute(query).fetchone()[0] >= capacity:
            raise queue_full()
        self._database.execute(
            "REPLACE INTO jobs VALUES (?, ?, ?, ?, ?)",
            (job_id, entry.revision, entry.due, entry.pending_since, entry.content),
        )

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                yield self._database
        except sqlite3.Error as error:
            raise StoreDownError(type(error).__name__) from None
