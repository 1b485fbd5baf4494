"""Real `dxlens serve` processes on free ports, and the two systems that the tests share."""

import contextlib
import json
import os
import subprocess
import sys
import time
from functools import cached_property
from pathlib import Path

import grpc
import httpx
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from dxlens.v1.service_pb2_grpc import DxlensStub
from tests.support.ports import free_port
from tests.support.redis import RedisServer

SECRET = "a-secret-for-the-tests-only"


def eventually(check, seconds=60):
    """The first true result of `check`."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return result


def rpc(channel, path, reply):
    """A method of a service that has no generated stub."""
    return channel.unary_unary(path, lambda request: request.SerializeToString(), reply.FromString)


def failure_of(method, *arguments, **options):
    """The status of a gRPC call that must fail, and the kind of error that it names."""
    with pytest.raises(grpc.RpcError) as raised:
        method(*arguments, **options)
    return raised.value.code(), dict(raised.value.trailing_metadata() or ()).get("dxlens-error")


def alive(process: psutil.Process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Server:
    """`with Server(folder, "--split", env={...}) as server:` runs `dxlens serve --split`.

    With the role "gateway" as the first argument it predicts without an explainer, and starts
    sooner. `prelude` is Python that runs in the launcher first, and so in all its children.
    """

    settings = (("DXLENS_WARM_UP", "0"),)

    def __init__(self, folder: Path, *arguments, env=None, prelude=""):
        self.folder = folder
        self.state = folder / "state"
        self.http_port, self.grpc_port = free_port(), free_port()
        self.url = f"http://127.0.0.1:{self.http_port}"
        self.address = f"127.0.0.1:{self.grpc_port}"
        program = f"{prelude}\nfrom dxlens.cli.root import main\nmain()"
        self._command = [sys.executable, "-c", program, "serve", *map(str, arguments)]
        self._env = {
            **{name: value for name, value in os.environ.items() if "DXLENS_" not in name},
            "DXLENS_HTTP_PORT": str(self.http_port),
            "DXLENS_GRPC_PORT": str(self.grpc_port),
            "DXLENS_STATE": str(self.state),
            **dict(self.settings),
            **{name: str(value) for name, value in (env or {}).items()},
        }

    def spawn(self):
        """Start without waiting. A server can be started again after it has stopped."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / "out").open("w") as out, (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(self._command, stdout=out, stderr=log, env=self._env)
        return self

    def wait_until_ready(self):
        eventually(lambda: "is ready" in self.output or self.process.poll() is not None, 120)
        assert self.process.poll() is None, self.log
        return self

    def start(self):
        return self.spawn().wait_until_ready()

    def stop(self):
        """SIGTERM. Gives the exit code."""
        for client in ("http", "channel"):
            if client in vars(self):
                vars(self).pop(client).close()
        self.process.terminate()
        return self.process.wait(60)

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.stop()
            raise

    def __exit__(self, *_):
        self.stop()

    @cached_property
    def http(self):
        return httpx.Client(base_url=self.url, timeout=120, trust_env=False)

    @cached_property
    def channel(self):
        options = [("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0)]
        return grpc.insecure_channel(self.address, options)

    @property
    def stub(self):
        return DxlensStub(self.channel)

    @property
    def output(self):
        return (self.folder / "out").read_text()

    @property
    def log(self):
        """The standard error of all its processes."""
        return (self.folder / "log").read_text()

    def log_entries(self):
        lines = self.log.split("\n")[:-1]
        return [json.loads(line) for line in lines if not line.startswith("dxlens is compiling")]

    def children(self, role=None):
        """The live processes of one role, or of all."""
        started = {e["child"] for e in self.log_entries() if "child" in e and role == e["role"]}
        children = psutil.Process(self.process.pid).children(recursive=True)
        return [child for child in children if alive(child) and (not role or child.pid in started)]

    def samples(self, name, **labels):
        """The samples of a metric, from all of the launcher's processes."""
        bearer = {"authorization": f"Bearer {SECRET}"}
        reply = self.http.get("/metrics", headers=bearer).raise_for_status()
        return [
            sample
            for family in text_string_to_metric_families(reply.text)
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        ]

    def audit_entries(self):
        return [json.loads(line) for line in (self.state / "audit.jsonl").read_bytes().splitlines()]

    def metric(self, name, **labels):
        return sum(sample.value for sample in self.samples(name, **labels))


class WarmServer(Server):
    """It warms up as a user's does, which tests have no time for."""

    settings = ()


@pytest.fixture(scope="session")
def single(tmp_path_factory):
    """`dxlens serve`. Shared: leave it as you found it."""
    with Server(tmp_path_factory.mktemp("single"), "--processes", 2) as server:
        yield server


@pytest.fixture(scope="session")
def split(tmp_path_factory):
    """`dxlens serve --split --redis URL`, logging every call. Its Redis is `split.redis`."""
    folder = tmp_path_factory.mktemp("split")
    with RedisServer(folder / "redis") as redis:
        arguments = ["--split", "--redis", redis.url, "--processes", 2, "--log-level", "debug"]
        with Server(folder, *arguments, "--secret", SECRET) as server:
            server.redis = redis
            yield server


@pytest.fixture(params=["single", "split"])
def system(request):
    """Each of the two in turn."""
    return request.getfixturevalue(request.param)
