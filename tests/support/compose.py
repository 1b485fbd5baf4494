"""The Compose file as Compose reads it, and its containers as local processes."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest
import yaml

from tests.support.postgres import Postgres
from tests.support.servers import eventually, free_port

ROOT = Path(__file__).parents[2]
PASSWORDS = {
    name: secrets.token_hex(32)
    for name in (
        "DXLENS_API_KEY",
        "DXLENS_SECRET",
        "REDIS_PASSWORD",
        "POSTGRES_PASSWORD",
        "GRAFANA_PASSWORD",
    )
}
VARIABLES = {"DXLENS_MODEL": "./shared/dxlens/demo", **PASSWORDS}
REVIEW_KEY = secrets.token_hex(32)


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def read_compose(variables=VARIABLES):
    command = [tool("docker-compose"), "--env-file", os.devnull, "config", "--format", "json"]
    run = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)
    if run.returncode:
        raise ValueError(run.stderr)
    return json.loads(run.stdout)


class Container:
    """One replica. Its ports are free ones, and its volumes are folders."""

    def __init__(self, name, service, folder):
        self.name, self.service, self.folder = name, service, folder
        folder.mkdir()
        listening = [v for k, v in service.get("environment", {}).items() if k.endswith("_PORT")]
        listening += re.findall(r"(?:--port |0\.0\.0\.0:)(\d+)", " ".join(service["command"]))
        self.ports = {port: str(free_port()) for port in listening}
        self.paths = {}
        for volume in service.get("volumes", []):
            local = self.paths[volume["target"]] = folder / Path(volume["source"]).name
            shutil.copytree(volume["source"], local) if volume["type"] == "bind" else local.mkdir()
        if "build" in service:
            self.paths["/bundle"] = service["build"]["additional_contexts"]["bundle"]

    def address(self, port):
        return f"127.0.0.1:{self.ports[str(port)]}"

    def start(self, peers):
        self._peers = peers
        self.env = {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "DXLENS_STATE": str(self.folder / "audit"),
            "DXLENS_PROCESSES": "1",
            **{k: self._local(v) for k, v in self.service.get("environment", {}).items()},
        }
        command = [self._local(word) for word in self.service["command"]]
        entrypoint = {"redis": [], "prometheus": ["prometheus"]}.get(self.name, ["dxlens"])
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                entrypoint + command, env=self.env, stdout=log, stderr=log
            )

    def healthy(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        check = [self._local(word) for word in self.service["healthcheck"]["test"][1:]]
        failed = subprocess.run(check, env=self.env, capture_output=True).returncode
        if failed:
            # Checking without a pause would take the CPU from the start.
            time.sleep(0.5)
        return not failed

    def _local(self, text):
        def address(found):
            return self._peers.get(found[1], self).address(found[2])

        text = re.sub(r"([a-z]+|127\.0\.0\.1|0\.0\.0\.0):(\d+)\b", address, text)
        for inside, outside in self.paths.items():
            text = re.sub(rf"(^|=){inside}\b", rf"\g<1>{outside}", text)
        return self.ports.get(text, text)


class Stack:
    """A context manager that runs every service but Grafana. PostgreSQL is the tests' own."""

    def __init__(self, folder):
        for program in ("redis-server", "prometheus", "wget"):
            tool(program)
        self._compose = read_compose(VARIABLES | {"DXLENS_REVIEW_KEY": REVIEW_KEY})
        self.containers = [
            Container(name, service, folder / f"{name}-{replica}")
            for name, service in self._compose["services"].items()
            for replica in range(service.get("deploy", {}).get("replicas", 1))
            if name not in ("grafana", "postgres")
        ]
        self.named = {container.name: container for container in self.containers}

    def __enter__(self):
        self._configure(self.named["prometheus"])
        with ExitStack() as stack:
            postgres = stack.enter_context(Postgres())
            with psycopg.connect(postgres.new_database(), autocommit=True) as connection:
                connection.execute("CREATE DATABASE dxlens")
            database = SimpleNamespace(address=lambda port: f"127.0.0.1:{postgres.port}")
            for container in self.containers:
                container.start(self.named | {"postgres": database})
                stack.callback(container.process.wait, 60)
            for container in self.containers:
                stack.callback(container.process.terminate)
            for container in self.containers:
                eventually(container.healthy, 180)
            self._stop = stack.pop_all().close
        return self

    def __exit__(self, *_):
        self._stop()

    def _configure(self, prometheus):
        """Do what Compose would: write the secret, and resolve each name to its replicas."""
        path = prometheus.paths["/etc/prometheus"] / "prometheus.yml"
        config = yaml.safe_load(path.read_text())
        config["global"]["scrape_interval"] = "2s"
        [job], [secret] = config["scrape_configs"], prometheus.service["secrets"]
        assert job["authorization"]["credentials_file"] == secret["target"]
        variable = self._compose["secrets"][secret["source"]]["environment"]
        (path.parent / "secret").write_text(VARIABLES[variable])
        job["authorization"]["credentials_file"] = "secret"
        [dns] = job.pop("dns_sd_configs")
        job["static_configs"] = [
            {"targets": [each.address(dns["port"])], "labels": {"__meta_dns_name": each.name}}
            for each in self.containers
            if each.name in dns["names"]
        ]
        path.write_text(yaml.safe_dump(config))
