"""One launcher's processes are killed, frozen and stopped."""

import json
import signal
import socket
import stat

import grpc
import pytest

from dxlens.v1 import predictions_pb2
from tests.support.servers import Server, alive, eventually, failure_of
from tests.support.traffic import Traffic

NOTE = {"text": "Type 2 diabetes and asthma."}
WITHOUT_EXTRA = "import sys; sys.modules['torch'] = None"
# One note breaks a step, and another holds its thread until the test lets it go.
ODD_NOTES = """
import os, time
from dxlens.nlp.features.featurizer import Featurizer
def read(self, notes, read=Featurizer.read):
    for note in notes:
        if note.text == "poison":
            raise ValueError(note.text)
        if note.text.startswith("slow"):
            open(os.environ["HOLD"], "w").close()
            while os.path.exists(os.environ["HOLD"]):
                time.sleep(0.01)
    return read(self, notes)
Featurizer.read = read
"""


def predicts(server):
    return server.http.post("/v1/predict", json=NOTE).status_code == 200


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    with Server(folder, "--split", "--processes", 2, prelude=WITHOUT_EXTRA) as server:
        yield server


@pytest.mark.parametrize("role", ["featurizer", "pdd", "multirescnn"])
def test_without_a_step_calls_fail_retryably_until_it_is_replaced(services, role):
    calls = services.metric("dxlens_calls_total", service=role)
    # A paused launcher replaces nothing, which holds the outage open.
    services.process.send_signal(signal.SIGSTOP)
    try:
        services.children(role)[0].kill()
        reply = services.http.post("/v1/predict:batch", json={"notes": [NOTE]})
        assert (reply.status_code, reply.json()["error"]["retryable"]) == (503, True)
        assert role in reply.json()["error"]["message"]
        failure = failure_of(services.stub.Predict, predictions_pb2.Note(**NOTE))
        assert failure == (grpc.StatusCode.UNAVAILABLE, "unavailable")
        eventually(lambda: services.http.get("/readyz").status_code == 503)
    finally:
        services.process.send_signal(signal.SIGCONT)
    eventually(lambda: predicts(services) and services.http.get("/readyz").status_code == 200)
    assert services.metric("dxlens_restarts_total", service=role) == 1
    assert services.metric("dxlens_calls_total", service=role) > calls
    assert services.metric("dxlens_model_info", service=role) == 1


def test_each_process_is_killed_under_load(services, coder):
    with Traffic([services.address]) as traffic:
        for child in services.children():
            traffic.flows()
            child.kill()
            eventually(lambda: not alive(child) and len(services.children()) == 6)  # noqa: B023
        traffic.flows()
    assert set(traffic.failures) <= {grpc.StatusCode.UNAVAILABLE}
    traffic.check_answers(coder)
    eventually(lambda: services.metric("dxlens_open_calls") == 0)


def test_without_the_extra_it_predicts_and_says_what_to_install(services):
    def message():
        return services.http.post("/v1/explanations", json=NOTE).json()["error"]["message"]

    assert "[explain]" in services.output
    assert eventually(lambda: "[explain]" in message())
    assert all({"time", "level", "service"} <= set(entry) for entry in services.log_entries())


def test_a_killed_launcher_leaves_nothing_and_its_state_is_found_again(tmp_path, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("t")
    env = {"DXLENS_STATE": "", "XDG_STATE_HOME": tmp_path, "TMPDIR": scratch}
    with Server(tmp_path, "--processes", 2, env=env, prelude=WITHOUT_EXTRA) as server:
        assert predicts(server)
        children = server.children()
        assert len(children) == 3 and list(scratch.iterdir())
        server.process.kill()
        eventually(lambda: not any(map(alive, children)))
        assert not list(scratch.iterdir())
        server.stop()
        assert predicts(server.start())
    state = tmp_path / "dxlens" / str(server.http_port)
    assert len((state / "audit.jsonl").read_text().splitlines()) == 2
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [state, *state.iterdir()]} == {0}


def test_odd_notes_harm_no_others_and_sigterm_lets_calls_finish(tmp_path):
    hold = tmp_path / "hold"
    arguments = ("gateway", "--processes", 1)
    with Server(tmp_path, *arguments, env={"HOLD": hold}, prelude=ODD_NOTES) as server:
        texts = ["asthma", "poison", "gout"] * 20
        replies = [server.stub.Predict.future(predictions_pb2.Note(text=text)) for text in texts]
        assert [reply.code().name for reply in replies] == ["OK", "INTERNAL", "OK"] * 20
        assert "poison" not in server.log + replies[1].details() and "ValueError" in server.log

        huge = server.stub.Predict.future(predictions_pb2.Note(text="slow asthma".ljust(900_000)))
        eventually(hold.exists)
        assert predicts(server) and not huge.done()

        children, body = server.children(), json.dumps(NOTE).encode()
        with socket.create_connection(("127.0.0.1", server.http_port)) as caller:
            head = b"POST /v1/predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
            caller.sendall(head % len(body))
            eventually(lambda: server.metric("dxlens_open_calls") == 2)
            server.process.terminate()
            eventually(lambda: server.http.get("/readyz").status_code == 503)
            caller.sendall(body)
            assert caller.recv(100).startswith(b"HTTP/1.1 200")
        hold.unlink()
        assert huge.result().codes
        assert server.process.wait() == 0 and not any(map(alive, children))
