"""Bad requests, foreign callers and late calls each get the error that names the cause."""

import socket

import grpc
import pytest

from dxlens.v1 import explanations_pb2, predictions_pb2
from tests.support.servers import eventually, failure_of

NOTE = {"text": "asthma"}


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "cause"),
    [
        ("POST", "/v1/predict", b"", 400, "truncated"),
        ("POST", "/v1/predict", b"asthma", 400, "malformed"),
        ("POST", "/v1/predict", b"[]", 400, "Expected `object`"),
        ("POST", "/v1/predict", b"{}", 400, "`text`"),
        ("POST", "/v1/predict", b'{"text": ""}', 400, "empty"),
        ("POST", "/v1/predict", b'{"text": "a\\u0000"}', 400, "not text"),
        ("POST", "/v1/predict", b'{"text": "\xff"}', 400, "UTF-8"),
        ("POST", "/v1/predict", b'{"text": "a", "top_k": 1.5}', 400, "top_k"),
        (
            "POST",
            "/v1/predict",
            b'{"text": "a", "txet": 1}',
            400,
            "unknown field. The known ones are text, id",
        ),
        ("POST", "/v1/predict:batch", b'{"notes": {}}', 400, "`notes`"),
        ("POST", "/v1/predict:batch", b'{"notes": ' + b"[" * 100_000, 400, "nested"),
        ("POST", "/v1/explanations", b'{"text": "asthma", "code": "Q99.99999"}', 404, "code"),
        ("GET", "/v1/explanations/none", b"", 404, "job"),
        ("GET", "/v1/explanations/none?wait=nan", b"", 400, "wait"),
        ("GET", "/v1/patterns?limit=many", b"", 400, "limit"),
        ("GET", "/v1/predict", b"", 405, "POST"),
        ("GET", "/v1/nothing", b"", 404, "path"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_http_requests(single, method, path, body, status, cause):
    reply = single.http.request(method, path, content=body)
    assert reply.status_code == status
    assert cause in reply.json()["error"]["message"]
    assert reply.json()["error"]["retryable"] is False


def test_bad_grpc_requests(single):
    raw = single.channel.unary_unary("/dxlens.v1.Dxlens/Predict")
    invalid = (grpc.StatusCode.INVALID_ARGUMENT, "invalid_input")
    assert failure_of(raw, b"") == invalid
    assert failure_of(raw, b"\xff\xff") == invalid
    assert failure_of(raw, b"\x0a\x01\xff") == invalid
    assert failure_of(single.stub.Predict, predictions_pb2.Note(text="a", top_k=-1)) == invalid
    unknown = explanations_pb2.ExplanationId(id="none")
    missing = (grpc.StatusCode.NOT_FOUND, "not_found")
    assert failure_of(single.stub.GetExplanation, unknown) == missing
    assert failure_of(lambda: list(single.stub.WatchExplanation(unknown))) == missing


def test_a_compressed_body_is_refused(single):
    reply = single.http.post("/v1/predict", json=NOTE, headers={"content-encoding": "gzip"})
    assert reply.status_code == 415


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "rebound.example"},
        {"host": "localhost.rebound.example:80"},
        {"host": "127.0.0.1:80@rebound.example"},
        {"origin": "https://other.example"},
        {"origin": "http://localhost:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site", "sec-fetch-dest": "document"},
    ],
)
def test_other_sites_are_refused(single, headers):
    assert single.http.post("/v1/predict", json=NOTE, headers=headers).status_code == 403
    for path in ("/v1/model", "/metrics"):
        assert single.http.get(path, headers=headers).json()["error"]["code"] == "forbidden"


def test_its_own_site_is_served(single):
    for host in ("localhost", "localhost:9", "127.0.0.1:9", "[::1]:9", "LOCALHOST"):
        headers = {"host": host, "origin": f"http://{host}", "sec-fetch-site": "same-origin"}
        assert single.http.post("/v1/predict", json=NOTE, headers=headers).status_code == 200
    link = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}
    assert single.http.get("/", headers=link).status_code != 403


def test_a_request_id_comes_back_unless_it_is_unfit(single):
    def returned(given):
        return single.http.get("/v1/none", headers={"x-request-id": given}).headers["x-request-id"]

    assert returned("ehr-42") == "ehr-42"
    assert len({returned(given) for given in ("", "two words", "x" * 65)}) == 3
    assert len(returned("two words")) == len(returned("x" * 65)) == 16


def test_id_and_deadline_reach_every_service(split):
    headers = {"x-request-id": "by-http", "x-request-timeout": "41"}
    split.http.post("/v1/explanations", json=NOTE, headers=headers).raise_for_status()
    request = explanations_pb2.ExplanationRequest(**NOTE)
    _, call = split.stub.CreateExplanation.with_call(request, 41, [("x-request-id", "by-grpc")])
    assert dict(call.trailing_metadata())["x-request-id"] == "by-grpc"
    for name in ("by-http", "by-grpc"):
        calls = [e for e in split.log_entries() if e.get("request_id") == name and "call" in e]
        services = {"gateway", "featurizer", "pdd", "multirescnn", "explainer"}
        assert {entry["service"] for entry in calls} == services
        assert all(0 < entry["deadline"] < 42 for entry in calls)


def test_a_passed_deadline(system):
    reply = system.http.post("/v1/predict", json=NOTE, headers={"x-request-timeout": "1e-9"})
    assert (reply.status_code, reply.json()["error"]["retryable"]) == (504, True)
    for value in ("soon", "0", "-1", "inf"):
        assert system.http.get("/v1/model", headers={"x-request-timeout": value}).status_code == 400


def test_a_body_that_never_ends_meets_the_deadline(single):
    with socket.create_connection(("127.0.0.1", single.http_port)) as caller:
        caller.sendall(
            b"POST /v1/predict HTTP/1.1\r\nHost: localhost\r\nX-Request-Timeout: 0.1\r\n"
            b"Content-Length: 9\r\n\r\n{"
        )
        assert caller.recv(100).startswith(b"HTTP/1.1 504")
    eventually(lambda: single.metric("dxlens_open_calls", service="gateway") == 0)
