"""Callers that stay silent, stall, hang up or come too many at once, and a stop under load."""

import contextlib
import http.client
import json
import socket
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from dxlens.v1.predictions_pb2 import Note
from dxlens.v1.service_pb2_grpc import DxlensStub
from tests.support.servers import Server, eventually, failure_of

NOTE = {"text": "Type 2 diabetes and asthma."}
HEAD = b"POST /v1/%s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
MAX_CALLS, MAX_FILES = 40, 256
# Few files and short timeouts. A note that starts with "slow" is held until the test lets it go.
PRELUDE = f"""
import os, resource, time
from dxlens.nlp.features.featurizer import Featurizer
from dxlens_services.runtime import http_connections, uploads
resource.setrlimit(resource.RLIMIT_NOFILE, ({MAX_FILES}, {MAX_FILES}))
http_connections.HEADER_SECONDS = uploads.SILENCE_SECONDS = 2
uploads._CROWDED_SECONDS = 0.3
def read(self, notes, read=Featurizer.read):
    if notes[0].text.startswith("slow"):
        with open(os.environ["HOLD"] + ".log", "a") as log:
            log.write(".")
        while os.path.exists(os.environ["HOLD"]):
            time.sleep(0.01)
    return read(self, notes)
Featurizer.read = read
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("connections")
    arguments = ("gateway", "--processes", 1, "--max-calls", MAX_CALLS)
    with Server(folder, *arguments, env={"HOLD": folder / "hold"}, prelude=PRELUDE) as server:
        yield server
        assert server.metric("dxlens_restarts_total") == 0


@pytest.fixture
def connect(server):
    with contextlib.ExitStack() as stack:

        def connect(content=b"", port=server.http_port):
            caller = stack.enter_context(socket.create_connection(("127.0.0.1", port), 30))
            caller.sendall(content)
            return caller

        yield connect
    eventually(lambda: server.metric("dxlens_open_calls") == 0)


@pytest.fixture
def hold(server):
    (server.folder / "hold").touch()
    (server.folder / "hold.log").write_text("")
    yield server.folder / "hold"
    (server.folder / "hold").unlink(missing_ok=True)


def request(body, path=b"predict"):
    content = json.dumps(body).encode()
    return HEAD % (path, len(content)) + content


def status(caller):
    return int(caller.recv(100).split()[1])


def last_words(caller):
    """All that the server sends before it closes the connection."""
    received = b""
    with contextlib.suppress(ConnectionResetError):
        while part := caller.recv(4096):
            received += part
    return received


def test_every_kind_of_silence_times_out(server, connect):
    silent, half_headers = connect(), connect(b"GET /v1/model HTTP/1.1\r\nHost: loc")
    half_body, silent_grpc = connect(request(NOTE)[:-5]), connect(port=server.grpc_port)
    assert last_words(silent) == last_words(half_headers) == b""
    assert b"No more of the request arrived" in last_words(half_body)
    last_words(silent_grpc)
    eventually(lambda: "Silent connections timed out" in server.log)


@pytest.mark.parametrize("sent", [b"", request(NOTE)[:-5]], ids=["nothing", "half a body"])
def test_more_stalled_callers_than_files_lock_nobody_out(server, connect, sent):
    for _ in range(MAX_FILES + 50):
        connect(sent)
    assert status(connect(request(NOTE))) == 200
    assert status(connect(b"GET /livez HTTP/1.1\r\nHost: localhost\r\n\r\n")) == 200
    assert server.stub.Predict(Note(**NOTE), timeout=30).codes
    eventually(lambda: "Too many connections" in server.log)
    eventually(lambda: not sent or "Stalled uploads" in server.log)


def test_stalled_grpc_uploads_lock_nobody_out(server):
    over = threading.Event()
    predict = server.channel.stream_unary("/dxlens.v1.Dxlens/Predict")
    stalled = [predict.future(iter(over.wait, True)) for _ in range(2 * MAX_CALLS)]
    try:
        eventually(lambda: any(call.done() for call in stalled))
        assert server.stub.Predict(Note(**NOTE), timeout=30).codes
    finally:
        over.set()
    # The next test waits for as many open calls as this one leaves.
    eventually(lambda: server.metric("dxlens_open_calls") == 0)


def test_too_many_calls_at_work_are_refused(server, connect, hold):
    callers = [connect(request({"text": "slow".ljust(45_000)})) for _ in range(MAX_CALLS)]
    eventually(lambda: server.metric("dxlens_open_calls") == MAX_CALLS)
    reply = server.http.post("/v1/predict", json=NOTE)
    assert (reply.status_code, reply.headers["retry-after"]) == (429, "1")
    refusal = failure_of(server.stub.Predict, Note(**NOTE))
    assert refusal == (grpc.StatusCode.RESOURCE_EXHAUSTED, "overloaded")
    assert server.http.get("/livez").status_code == 200
    hold.unlink()
    assert set(map(status, callers)) == {200}


def test_work_stops_when_its_caller_hangs_up(server, connect, hold):
    def outcomes():
        return [e["outcome"] for e in server.audit_entries() if "gone" in e["documents"]]

    notes = [{"id": "gone", "text": "slow".ljust(100_000)}] * 50
    caller = connect(request({"notes": notes}, b"predict:batch"))
    slices_begun = hold.with_suffix(".log").read_text
    eventually(slices_begun)
    caller.close()
    assert eventually(outcomes) == ["cancelled"]
    hold.unlink()
    assert server.http.post("/v1/predict:batch", json={"notes": [NOTE] * 20}).is_success
    assert slices_begun() == "."


def test_sigterm_under_load_answers_or_refuses_each_call_and_cuts_none_off(tmp_path):
    outcomes = Counter()

    def over_http(headers):
        connection = http.client.HTTPConnection("127.0.0.1", server.http_port, timeout=60)
        with contextlib.closing(connection), contextlib.suppress(ConnectionRefusedError):
            while True:
                connection.request("POST", "/v1/predict", json.dumps(NOTE), headers)
                reply = connection.getresponse()
                assert reply.read() and reply.status == 200
                outcomes["http"] += 1

    def over_grpc(stub):
        while (call := stub.Predict.future(Note(**NOTE))).code() == grpc.StatusCode.OK:
            outcomes["grpc"] += 1
        assert call.code() == grpc.StatusCode.UNAVAILABLE and "refused" in call.details()

    with Server(tmp_path, "gateway", "--processes", 2) as server, ThreadPoolExecutor(32) as pool:
        callers = [pool.submit(over_http, each) for each in [{}, {"connection": "close"}] * 8]
        callers += [pool.submit(over_grpc, DxlensStub(server.channel)) for _ in range(16)]
        eventually(lambda: min(outcomes["http"], outcomes["grpc"]) > 50)
        server.process.terminate()
        assert [caller.exception() for caller in callers] == [None] * len(callers)
        assert server.process.wait() == 0
