"""A real Redis of the test's own, which keeps its data when it is killed and started again."""

import shutil
import subprocess
import time
from pathlib import Path

import pytest
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.support.ports import free_port


class RedisServer:
    """A context manager. `tls` is the paths of a certificate for localhost and of its key."""

    def __init__(self, folder: Path, password="", tls=None, options=None):
        program = shutil.which("redis-server")
        if program is None:
            pytest.skip("redis-server is not installed")
        self.port = free_port()
        self.folder = folder
        self.url = f"redis://{password and f':{password}@'}127.0.0.1:{self.port}/0"
        own_options = options or {}
        options = {"bind": "127.0.0.1", "port": self.port, "dir": folder, "save": ""}
        options |= {"appendonly": "yes", "appendfsync": "always", "requirepass": password}
        if tls:
            options |= {"port": 0, "tls-port": self.port, "tls-auth-clients": "no"}
            options |= {"tls-cert-file": tls[0], "tls-key-file": tls[1]}
            self.url = self.url.replace("redis:", "rediss:").replace("127.0.0.1", "localhost")
        self._own_url = self.url + (f"?ssl_ca_certs={tls[0]}" if tls else "")
        self._command = [program]
        for name, value in (options | own_options).items():
            self._command += [f"--{name}", str(value)]

    def client(self):
        return redis.Redis.from_url(self._own_url, retry=Retry(NoBackoff(), 0))

    def start(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        self.process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        while self.process.poll() is None:
            try:
                with self.client() as client:
                    client.ping()
                return self
            except redis.ConnectionError:
                time.sleep(0.02)
        raise RuntimeError("redis-server did not start")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
