"""Remembers each token until it expires, for all gateway processes, so that none works twice."""

import sqlite3
import time
from pathlib import Path

from dxlens.errors import UnavailableError

_DOWN = "The record of used tokens cannot be reached."
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS used (digest TEXT PRIMARY KEY, until REAL NOT NULL) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS used_until ON used (until);
"""


class TokensInSqlite:
    """For the processes of one machine. Use it from one thread at a time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._database: sqlite3.Connection | None = None

    def first_use(self, digest: str, until: int) -> bool:
        try:
            database = self._database = self._database or self._connect()
            with database:
                database.execute("DELETE FROM used WHERE until < ?", (time.time(),))
                added = database.execute(
                    "INSERT OR IGNORE INTO used VALUES (?, ?)", (digest, until)
                )
        except (OSError, sqlite3.Error):
            raise UnavailableError(_DOWN) from None
        return added.rowcount == 1

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path.touch(mode=0o600)
        database = sqlite3.connect(self._path, timeout=2, check_same_thread=False)
        database.executescript(_SCHEMA)
        return database


class TokensInRedis:
    """For replicas on several machines."""

    def __init__(self, url: str) -> None:
        from redis import RedisError

        from dxlens_services.runtime.redis_client import connect

        self._failure = RedisError
        self._redis = connect(url)

    def first_use(self, digest: str, until: int) -> bool:
        seconds = max(1, until - int(time.time()))
        try:
            return bool(self._redis.set(f"dxlens:token:{digest}", 1, nx=True, ex=seconds))
        except self._failure:
            raise UnavailableError(_DOWN) from None
