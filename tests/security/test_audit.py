import errno
import hashlib
import json
import os
import uuid
from contextlib import closing
from datetime import UTC, datetime, timedelta

import psutil
import pytest

import dxlens
from dxlens_services.gateway import audit
from tests.support.documents import DISCHARGE, NOTE, SUGGEST, bundle, document, hook_request
from tests.support.servers import Server, eventually

# A new connection each time, so that calls reach every process.
ONCE = {"connection": "close"}


def entries(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def audited(server, path, body, token):
    request_id = uuid.uuid4().hex
    headers = {"x-request-id": request_id, "authorization": f"Bearer {token}"}
    server.http.post(path, json=body, headers=headers)
    (entry,) = [e for e in entries(server.state / "audit.jsonl") if e["request_id"] == request_id]
    return entry


def tensor(name, *data):
    return {"name": name, "datatype": "BYTES", "shape": [len(data)], "data": data}


CALLS = {
    "PredictEncounter": (
        "/v1/predict:encounter",
        {"id": "stay", "notes": [{"text": NOTE, "id": "a"}, {"text": NOTE, "id": "b"}]},
        ["stay", "a", "b"],
        None,
    ),
    "CheckClaim": ("/v1/claims:check", {"id": "claim", "codes": ["I10"]}, ["claim"], None),
    "Predict": ("/v1/predict", {"text": NOTE, "id": 'a"b'}, ['a"b'], None),
    "PredictBatch": (
        "/v1/predict:batch",
        {
            "notes": [
                {"text": NOTE, "id": "a"},
                {"text": "", "id": "b"},
                {"text": "", "id": NOTE},
            ]
        },
        ["a", "b", f"sha256:{hashlib.sha256(NOTE.encode()).hexdigest()}"],
        {"1": "invalid_input", "2": "invalid_input"},
    ),
    "SuggestCodes": (
        SUGGEST,
        bundle(document(), document(id="d2", status="entered-in-error")),
        ["DocumentReference/d1", "DocumentReference/d2"],
        {"1": "not_coded"},
    ),
    "CdsHook": (DISCHARGE, hook_request(document()), ["DocumentReference/d1"], None),
    "ModelInfer": (
        "/v2/models/dxlens/infer",
        {"inputs": [tensor("text", NOTE, NOTE), tensor("id", "a", "b")]},
        ["a", "b"],
        None,
    ),
}


@pytest.mark.parametrize("action", CALLS)
def test_each_interface_records_who_when_what_and_how_it_ended(secured, coder, action):
    path, body, documents, failures = CALLS[action]
    entry = audited(secured, path, body, secured.keys["ward"])
    assert datetime.now(UTC) - datetime.fromisoformat(entry["time"]) < timedelta(minutes=5)
    assert (entry["caller"], entry["action"], entry["outcome"]) == ("key:ward", action, "ok")
    assert (entry["documents"], entry.get("failures")) == (documents, failures)
    assert entry["model_version"] == coder.bundle.version


def test_callers_and_refusals(secured, oidc, ehr):
    token = ehr.token(aud=f"https://dxlens.test{DISCHARGE}")
    seen = [
        audited(secured, "/v1/predict", {"text": NOTE}, oidc.token()),
        audited(secured, DISCHARGE, hook_request(None), token),
        audited(secured, "/v1/predict", {"text": NOTE}, "not-a-key"),
        audited(secured, "/v1/predict", {"text": NOTE}, secured.keys["coder"]),
        audited(secured, SUGGEST, document(subject=None), secured.keys["ward"]),
    ]
    assert [(entry["caller"], entry["outcome"]) for entry in seen] == [
        ("jwt:ann", "ok"),
        ("cds:https://ehr.test north", "ok"),
        ("unidentified", "unauthenticated"),
        ("key:coder", "forbidden"),
        ("key:ward", "invalid_input"),
    ]
    assert seen[-1]["documents"] == ["DocumentReference/d1"]
    written = (secured.state / "audit.jsonl").read_text() + secured.log
    assert not any(secret in written for secret in (token, *secured.keys.values()))
    assert (secured.state / "audit.jsonl").stat().st_mode & 0o077 == 0


def test_a_job_over_grpc_can_be_traced_to_its_note(single):
    with dxlens.Client(single.address) as client:
        job = client.explain(NOTE, id="n7")
    seen = [e for e in entries(single.state / "audit.jsonl") if job.id in e["documents"]]
    assert [(e["action"], e["documents"]) for e in seen] == [
        ("CreateExplanation", ["n7", job.id]),
        ("WatchExplanation", [job.id]),
    ]


def record(log, name):
    fixed = {"caller": "c", "action": "a", "failures": {}, "model_version": "v", "outcome": "ok"}
    log.record(request_id=name, documents=[], **fixed)


def open_log(path, rotation=None):
    return closing(audit.AuditLog(path, audit.shared_number(), rotation))


def ids_in(path):
    return [entry["request_id"] for entry in entries(path)]


def test_a_renamed_log_is_followed(tmp_path, monkeypatch):
    monkeypatch.setattr(audit, "_REOPEN_SECONDS", 0)
    with open_log(tmp_path / "audit") as log:
        record(log, "before")
        (tmp_path / "audit").rename(tmp_path / "audit.1")
        record(log, "after")
    assert ids_in(tmp_path / "audit") == ["after"]


def test_writers_rotate_one_log_and_keep_the_newest_files(tmp_path, monkeypatch):
    monkeypatch.setattr(audit, "_REOPEN_SECONDS", 0)
    path, rotation = tmp_path / "audit", audit.Rotation(size=1000, keep=3)
    (tmp_path / "audit.copy").touch()
    with open_log(path, rotation) as first, open_log(path, rotation) as second:
        for number in range(100):
            record(second if number % 3 else first, str(number))
    old = sorted(tmp_path.glob("audit.*Z"))
    kept = [int(name) for file in [*old, path] for name in ids_in(file)]
    assert len(old) == 3 and kept == list(range(kept[0], 100))
    assert (tmp_path / "audit.copy").exists()


def test_half_a_line_from_a_power_cut_does_not_spoil_the_next(tmp_path):
    (tmp_path / "audit").write_text('{"time":"20')
    with open_log(tmp_path / "audit") as log:
        record(log, "next")
    assert json.loads((tmp_path / "audit").read_text().splitlines()[1])["request_id"] == "next"


def test_a_full_disk_tears_no_line_and_fails_readiness_until_there_is_room(tmp_path):
    def limit_files(size):
        for child in server.children():
            child.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

    def readiness():
        return {server.http.get("/readyz", headers=ONCE).status_code for _ in range(20)}

    def predict():
        return server.http.post("/v1/predict", json={"text": NOTE}, headers=ONCE).status_code

    # The limit holds for every file, so the audit log starts out as by far the largest.
    path = tmp_path / "audit"
    path.write_text(json.dumps({"outcome": " " * 4_000_000}) + "\n")
    with Server(tmp_path, "gateway", "--processes", 2, "--audit-log", path) as server:
        limit_files(path.stat().st_size + 50)
        assert predict() == 503 and readiness() == {503}
        assert os.strerror(errno.EFBIG) in server.log and str(path) in server.log
        limit_files(psutil.RLIM_INFINITY)
        eventually(lambda: readiness() == {200})
        assert predict() == 200
    assert [entry["outcome"] for entry in entries(path)[1:]] == ["ok"]
