import hashlib
import json
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import dxlens
from dxlens.errors import UnavailableError
from dxlens_services.gateway import audit
from tests.support.documents import DISCHARGE, NOTE, SUGGEST, bundle, document, hook_request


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


def test_a_rotated_log_is_followed(tmp_path, monkeypatch):
    monkeypatch.setattr(audit, "_REOPEN_SECONDS", 0)
    log = audit.AuditLog(tmp_path / "audit")
    record(log, "before")
    (tmp_path / "audit").rename(tmp_path / "audit.1")
    record(log, "after")
    log.close()
    assert [entry["request_id"] for entry in entries(tmp_path / "audit")] == ["after"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_a_full_disk_fails_the_call():
    log = audit.AuditLog(Path("/dev/full"))
    with pytest.raises(UnavailableError, match="audit log"):
        record(log, "lost")
    log.close()
