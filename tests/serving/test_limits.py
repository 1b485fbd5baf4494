"""The contract's limits hold, in bounded memory."""

import contextlib
import re
import select
import socket
from pathlib import Path

import grpc
import pytest

from dxlens.api import limits
from dxlens.v1 import predictions_pb2
from tests.support.servers import Server, eventually, failure_of

MOST = limits.MAX_REQUEST_BYTES
TOO_LARGE = (grpc.StatusCode.RESOURCE_EXHAUSTED, "too_large")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    arguments = ("gateway", "--processes", 1)
    with Server(tmp_path_factory.mktemp("limits"), *arguments) as server:
        yield server
        assert server.metric("dxlens_restarts_total") == 0


@contextlib.contextmanager
def memory_cap(server, megabytes):
    """The gateway's peak memory grows by less than this."""
    folder = Path("/proc", str(server.children("gateway")[0].pid))

    def peak():
        return int(re.search(r"VmHWM:\s+(\d+)", (folder / "status").read_text())[1]) >> 10

    if not folder.exists():
        pytest.skip("Peak memory is read from /proc")
    (folder / "clear_refs").write_text("5")
    before = peak()
    yield
    assert peak() - before < megabytes


@contextlib.contextmanager
def unfinished(server, sent, length):
    with socket.create_connection(("127.0.0.1", server.http_port)) as caller:
        head = b"POST /v1/predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
        caller.sendall(head % length + b" " * sent)
        yield caller


def test_both_transports_take_the_largest_note_and_no_larger(server):
    text = "😷" * (limits.MAX_NOTE_CHARACTERS - 7) + " asthma"
    assert server.http.post("/v1/predict", json={"text": text}).status_code == 200
    assert server.stub.Predict(predictions_pb2.Note(text=text)).codes[0].evidence[0].end == len(
        text
    )
    assert server.http.post("/v1/predict", json={"text": text + "."}).status_code == 413
    assert failure_of(server.stub.Predict, predictions_pb2.Note(text=text + ".")) == TOO_LARGE


@pytest.mark.parametrize(
    ("count", "size", "fits"),
    [(1000, 6, True), (1001, 6, False), (33, 10**6, True), (34, 10**6, False)],
)
def test_both_transports_agree_on_a_batch(server, count, size, fits):
    notes = [{"text": "asthma".ljust(size)}] * count
    request = predictions_pb2.PredictBatchRequest(notes=notes)
    reply = server.http.post("/v1/predict:batch", json={"notes": notes})
    if fits:
        assert (
            len(reply.json()["results"]) == len(server.stub.PredictBatch(request).results) == count
        )
    else:
        assert reply.status_code == 413
        assert failure_of(server.stub.PredictBatch, request)[0] == TOO_LARGE[0]


def test_a_declared_length_is_refused_before_its_body(server):
    with unfinished(server, 0, MOST + 1) as caller:
        assert caller.recv(100).startswith(b"HTTP/1.1 413")


def test_a_chunked_body_is_counted_as_it_arrives(server):
    with memory_cap(server, 100):
        reply = server.http.post("/v1/predict", content=(b" " * 2**20 for _ in range(200)))
    assert reply.json()["error"]["code"] == "too_large"


def test_an_endless_header_is_cut_off(server):
    with (
        memory_cap(server, 20),
        socket.create_connection(("127.0.0.1", server.http_port)) as caller,
        pytest.raises(ConnectionError),
    ):
        caller.sendall(b"GET /v1/model HTTP/1.1\r\nPadding: " + b"a" * MOST)


@pytest.mark.parametrize(("item", "status"), [(b"{},", 413), (b"0,", 413), (b"[", 400)])
def test_very_many_tiny_json_values(server, item, status):
    body = b'{"notes": [%s0]}' % (item * (MOST // len(item) - 20))
    with memory_cap(server, 150):
        assert server.http.post("/v1/predict:batch", content=body).status_code == status


@pytest.mark.parametrize(
    ("method", "field"), [("PredictBatch", b"\x0a\x00"), ("CreateExplanation", b"\x22\x00")]
)
def test_very_many_tiny_protobuf_fields(server, method, field):
    raw = server.channel.unary_unary(f"/dxlens.v1.Dxlens/{method}")
    with memory_cap(server, 150):
        assert failure_of(raw, field * (MOST // 2)) == TOO_LARGE


@pytest.mark.parametrize("compression", [grpc.Compression.NoCompression, grpc.Compression.Gzip])
def test_a_huge_grpc_message_is_never_held(server, compression):
    raw = server.channel.unary_unary("/dxlens.v1.Dxlens/Predict")
    with memory_cap(server, 100):
        assert failure_of(raw, bytes(6 * MOST), compression=compression)[0] == TOO_LARGE[0]


def test_large_requests_share_a_budget_and_small_ones_pass(server):
    def status(text):
        return server.http.post("/v1/predict", json={"text": text}).status_code

    with contextlib.ExitStack() as stack:
        callers = [stack.enter_context(unfinished(server, MOST - 1, MOST)) for _ in range(5)]
        [refused, *_], _, _ = select.select(callers, [], [], 60)
        assert refused.recv(100).startswith(b"HTTP/1.1 429")
        assert status("asthma") == 200
    eventually(lambda: status("asthma".ljust(350_000)) == 200)


def test_stalled_large_uploads_give_their_memory_to_others(server):
    def answered_stalled_callers():
        server.http.post("/v1/predict", json={"text": "asthma".ljust(200_000)})
        return select.select(callers, [], [], 0.2)[0]

    with contextlib.ExitStack() as stack:
        callers = [stack.enter_context(unfinished(server, MOST - 1, MOST)) for _ in range(4)]
        reply = eventually(answered_stalled_callers)[0].recv(100)
        assert reply.startswith(b"HTTP/1.1 429")
        assert server.http.post("/v1/predict", json={"text": "asthma".ljust(200_000)}).is_success
