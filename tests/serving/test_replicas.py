"""A fleet of separate roles under load: replicas come and go, and a bundle rolls out and back."""

from contextlib import ExitStack

import pytest

import dxlens
from dxlens.io.bundle import write_bundle
from tests.support.names import NameServer
from tests.support.servers import SECRET, Server, eventually, free_port
from tests.support.traffic import TEXTS, Traffic

STEPS = ("featurizer", "pdd", "multirescnn")
FIRST, SECOND = "127.0.0.1", "127.0.0.2"


class Fleet:
    """Each step has a place on two addresses. Gateways find PDD by DNS, and the rest by a list."""

    def __init__(self, folder, stack):
        self._folder, self._stack = folder, stack
        self.names = stack.enter_context(NameServer([FIRST]))
        self._ports = {role: free_port() for role in STEPS}
        self._env = {"DXLENS_SECRET": SECRET, "DXLENS_PROCESSES": 1, "DXLENS_CONNECTION_AGE": 1}
        for role, port in self._ports.items():
            self._env[f"DXLENS_{role.upper()}_ADDRESS"] = f"{FIRST}:{port},{SECOND}:{port}"
        self._env["DXLENS_PDD_ADDRESS"] = self.names.target(self._ports["pdd"])

    def server(self, role, model, *arguments):
        folder = self._folder / f"{role}-{free_port()}"
        return Server(folder, role, "--model", model, *arguments, env=self._env)

    def steps(self, host, model):
        servers = []
        for role, port in self._ports.items():
            servers.append(self.server(role, model, "--host", host, "--grpc-port", port))
            servers[-1].url = servers[-1].url.replace(FIRST, host)
        return servers

    def start(self, *servers):
        for server in servers:
            self._stack.callback(server.spawn().stop)
        for server in servers:
            server.wait_until_ready()


def stop(*servers):
    for server in servers:
        server.process.terminate()
    assert [server.stop() for server in servers] == [0] * len(servers)


@pytest.fixture
def other_coder(coder, tmp_path):
    """The same shapes and other weights, so that mixing the two would go through, and show."""
    bundle = coder.bundle
    with write_bundle(tmp_path / "other") as writer:
        for name in bundle.manifest.files:
            writer.add(name, bundle.read(name))
        arrays = bundle.arrays("pdd.npz")
        writer.add_arrays("pdd.npz", arrays | {"weight": arrays["weight"] * 2})
    other = dxlens.load(tmp_path / "other")
    assert all(other.predict(text).codes != coder.predict(text).codes for text in TEXTS)
    return other


def test_replicas_and_a_roll_out(tmp_path, coder, other_coder):
    old, new = coder.bundle, other_coder.bundle
    with ExitStack() as stack:
        fleet = Fleet(tmp_path, stack)
        first, second = fleet.steps(FIRST, old.path), fleet.steps(SECOND, old.path)
        old_gateway, new_gateway = (fleet.server("gateway", model.path) for model in (old, new))
        fleet.start(*first, *second, old_gateway)
        traffic = stack.enter_context(Traffic([old_gateway.address, new_gateway.address]))

        # A new replica gets traffic.
        traffic.flows()
        assert second[1].metric("dxlens_calls_total") == 0
        fleet.names.hosts = [FIRST, SECOND]
        for replica in second:
            eventually(lambda: replica.metric("dxlens_calls_total", outcome="ok"))  # noqa: B023

        # With a second replica, killing each step fails no call.
        for replica in first:
            children = replica.children()
            replica.process.kill()
            children[0].kill()
            traffic.flows()

        # The new steps stand behind the same addresses as the old, and get none of their calls.
        new_steps = fleet.steps(FIRST, new.path)
        fleet.start(*new_steps)
        traffic.flows()
        assert [step.metric("dxlens_calls_total") for step in new_steps] == [0, 0, 0]
        fleet.start(new_gateway)
        traffic.flows(new.version)
        stop(old_gateway)
        stop(*second)
        traffic.flows(new.version)

        # And back.
        fleet.start(*second, old_gateway)
        traffic.flows(old.version)
        stop(new_gateway)
        traffic.flows(old.version)
        assert not traffic.failures
    traffic.check_answers(coder, other_coder)
