"""Jobs in a SQLite file, for a service on one machine."""

import json
import logging
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from dxlens_services.explainer.store import StoredJob, StoreDownError, queue_full

log = logging.getLogger(__name__)

_BUSY_SECONDS = 2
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
    """It opens the file on first use, and mends one that is deleted or damaged."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None
        self._inode = 0
        self._log_holds_deleted = False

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
                    _write(database, job_id, entry, capacity if expected is None else None)
                    return True
                database.execute("DELETE FROM jobs WHERE id = ?", (job_id,))
            self._empty_log(database)
            return True

    def due(self, now: float, limit: int) -> list[str]:
        with self._connected() as database:
            if self._log_holds_deleted:
                self._empty_log(database)
            query = "SELECT id FROM jobs WHERE due <= ? ORDER BY due LIMIT ?"
            return [job_id for (job_id,) in database.execute(query, (now, limit))]

    def pending(self) -> dict[str, float]:
        with self._connected() as database:
            query = "SELECT id, pending_since FROM jobs WHERE pending_since NOT NULL ORDER BY 2"
            return dict(database.execute(query))

    def why_not_durable(self) -> None:
        return None

    def close(self) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None

    def _empty_log(self, database: sqlite3.Connection) -> None:
        """The write-ahead log keeps a copy of what was deleted.

        Another program that is reading the file prevents this, so each sweep then tries again.
        """
        self._log_holds_deleted = True
        database.execute("PRAGMA busy_timeout = 0")
        try:
            [(busy, _, _)] = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        finally:
            database.execute(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")
        self._log_holds_deleted = bool(busy)

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                try:
                    yield self._current()
                except sqlite3.DatabaseError as error:
                    if _is_damage(error):
                        self._set_aside()
                    raise
        except OSError as error:
            raise StoreDownError(f"{self._path.name}: {error.strerror}") from None
        except sqlite3.Error as error:
            # SQLite's messages never repeat a bound value.
            raise StoreDownError(f"{self._path.name}: {error}") from None

    def _current(self) -> sqlite3.Connection:
        """A connection to the file that is at the path now. SQLite would write to a deleted one."""
        if self._database is not None:
            if not self._path.exists():
                return self._write_again(self._database)
            if self._path.stat().st_ino == self._inode:
                return self._database
        try:
            return self._open()
        except sqlite3.DatabaseError as error:
            if not _is_damage(error):
                raise
        self._set_aside()
        return self._open()

    def _open(self) -> sqlite3.Connection:
        self.close()
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path.touch(mode=0o600)
        # A file from a backup may be open to others. SQLite gives its other files the same mode.
        with suppress(PermissionError):
            self._path.chmod(0o600)
        self._inode = self._path.stat().st_ino
        self._database = sqlite3.connect(
            self._path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            self._database.executescript(_SCHEMA)
        except sqlite3.Error:
            self.close()
            raise
        return self._database

    def _write_again(self, deleted: sqlite3.Connection) -> sqlite3.Connection:
        with closing(sqlite3.connect(":memory:")) as copy:
            deleted.backup(copy)
            self._discard_log()
            database = self._open()
            copy.backup(database)
        log.error("The job database was deleted, and has been written again with all its jobs.")
        return database

    def _set_aside(self) -> None:
        self._discard_log()
        kept = self._path.replace(f"{self._path}.damaged")
        log.error("The job database is damaged. A new one replaces it.", extra={"moved_to": kept})

    def _discard_log(self) -> None:
        """A write-ahead log must not be applied to a new file."""
        self.close()
        for suffix in ("-wal", "-shm"):
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)


def _write(
    database: sqlite3.Connection, job_id: str, entry: StoredJob, capacity: int | None
) -> None:
    query = "SELECT count(*) FROM jobs WHERE pending_since NOT NULL"
    if capacity is not None and database.execute(query).fetchone()[0] >= capacity:
        raise queue_full()
    database.execute(
        "REPLACE INTO jobs VALUES (?, ?, ?, ?, ?)",
        (job_id, entry.revision, entry.due, entry.pending_since, entry.content),
    )


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    name = getattr(error, "sqlite_errorname", "")
    return name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
