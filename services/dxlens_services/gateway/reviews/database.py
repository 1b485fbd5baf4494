"""Opens the worklist's database, SQLite or PostgreSQL, and brings its tables up to date."""

import logging
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError

from dxlens.errors import SetupError, UnavailableError

log = logging.getLogger(__name__)

CONNECTIONS = 4
_FILE_NAME = "reviews.db"
_MIGRATIONS = Path(__file__).parent / "migrations"
_LOCK_SECONDS = 20
_CONNECT_SECONDS = 5
# Any number will do, so long as every replica takes the same lock.
_MIGRATION_LOCK = int.from_bytes(b"dxlens")


class Database:
    """Nothing is opened until the first transaction, so a server that only predicts has no file."""

    def __init__(self, url: str | None, state_folder: Path) -> None:
        self._file = None if url else state_folder / _FILE_NAME
        self._engine = _postgresql(url) if url else _sqlite(state_folder / _FILE_NAME)
        self._migrating = threading.Lock()
        self._migrated = False

    @property
    def exists(self) -> bool:
        return self._file is None or self._file.exists()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """A transaction that sees the tables as they were at one moment."""
        with self._transaction() as connection:
            if self._file:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction that is on disk once it ends. Lock the rows that it reads to change."""
        with self._transaction() as connection:
            if self._file:
                # SQLite has no row locks, and fails a reader that turns writer without waiting.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def note_erasure(self, connection: sa.Connection) -> None:
        """Record, in the transaction that erases a note, that the file needs `scrub`."""
        if self._file:
            connection.exec_driver_sql("PRAGMA user_version = 1")

    def scrub(self) -> None:
        """Rewrite SQLite's file, if a note was erased since the last time.

        `secure_delete` zeroes a row, but not a copy that was left when the row changed pages.
        """
        if not (self._file and self.exists):
            return
        with self._transaction() as connection:
            if connection.exec_driver_sql("PRAGMA user_version").scalar():
                # Cleared first, so that an erasure just after the rewrite is not forgotten.
                connection.exec_driver_sql("PRAGMA user_version = 0")
                try:
                    connection.exec_driver_sql("VACUUM")
                except DBAPIError:
                    self.note_erasure(connection)
                    raise

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self) -> Iterator[sa.Connection]:
        try:
            with self._migrating:
                if not self._migrated:
                    self._migrate()
                    self._migrated = True
            with self._engine.begin() as connection:
                yield connection
        except (DBAPIError, OSError) as error:
            # The driver's message may quote a row, so only its type is told.
            cause = type(getattr(error, "orig", error)).__name__
            log.warning("The review database failed.", extra={"cause": cause})
            raise UnavailableError("The review database cannot be reached or written.") from None

    def _migrate(self) -> None:
        from alembic import command, config, util

        if self._file:
            self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
            os.close(os.open(self._file, os.O_CREAT, 0o600))
        with self._engine.begin() as connection:
            # Of the processes that start together, one migrates and the others wait.
            if self._file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            settings = config.Config(attributes={"connection": connection})
            settings.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
            try:
                command.upgrade(settings, "head")
            except util.CommandError:
                raise SetupError("The review database is from a later dxlens. Upgrade.") from None


def _sqlite(path: Path) -> sa.Engine:
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path)),
        connect_args={"timeout": _LOCK_SECONDS, "isolation_level": None},
        pool_size=CONNECTIONS,
        hide_parameters=True,
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        # The default journal stays: a write-ahead log would keep deleted notes.
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA foreign_keys = ON")

    return engine


def _postgresql(text: str) -> sa.Engine:
    try:
        url = sa.make_url(text)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        raise SetupError("Write --database as postgresql://USER:PASSWORD@HOST/NAME.")
    return sa.create_engine(
        url.set(drivername="postgresql+psycopg"),
        connect_args={
            "connect_timeout": _CONNECT_SECONDS,
            "tcp_user_timeout": _LOCK_SECONDS * 1000,
            # A prepared search would be planned without its words, and scan far more.
            "prepare_threshold": None,
        },
        # Every process of every replica has a pool, and PostgreSQL allows 100 connections.
        pool_size=1,
        max_overflow=CONNECTIONS - 1,
        pool_pre_ping=True,
        hide_parameters=True,
    )
