"""A real PostgreSQL of the tests' own, which keeps its data when it is killed and started again."""

import itertools
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from tests.support.ports import free_port
from tests.support.servers import eventually


class Postgres:
    """A context manager. PostgreSQL refuses to run as root, so there it runs as `nobody`."""

    def __init__(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        initdb = debian[-1] if debian else shutil.which("initdb")
        if initdb is None:
            pytest.skip("PostgreSQL is not installed")
        self._programs = Path(initdb).resolve().parent
        self._user = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None
        self._names = (f"test_{number}" for number in itertools.count())
        self.port = free_port()

    def _url(self, name):
        return f"postgresql://dxlens@127.0.0.1:{self.port}/{name}"

    def _spawn(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder, *arguments]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(command, user=self._user, cwd="/", **quiet)

    def _answers(self):
        assert self.process.poll() is None, "PostgreSQL did not start"
        try:
            psycopg.connect(self._url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True

    def start(self):
        self.process = self._spawn("postgres", "-h", "127.0.0.1", "-p", str(self.port), "-k", "")
        eventually(self._answers)

    def crash(self):
        """Stop with no checkpoint, as a loss of power would."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait(60)

    def new_database(self):
        """The URL of an empty database."""
        name = next(self._names)
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def __enter__(self):
        # Not under pytest's folder, which only its owner may enter.
        self._folder = tempfile.mkdtemp(prefix="dxlens-postgres-")
        if self._user is not None:
            os.chown(self._folder, self._user, -1)
        options = ["-U", "dxlens", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        assert self._spawn("initdb", *options).wait(120) == 0
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._folder)
