"""Jobs through the gateway, on SQLite in one system and on Redis in the split one."""

import grpc
import msgspec
import pytest

from dxlens.api.explanations import Explanation
from dxlens.api.wire import from_response
from dxlens.v1.explanations_pb2 import ExplanationId, ExplanationRequest
from tests.support.servers import Server, eventually

TEXT = "Arterial hypertension. Admitted with fever, cough and abdominal pain."
JOBS = "/v1/explanations"
SLOW = {"text": TEXT, "steps": 512, "samples": 512}


def test_a_long_poll_gives_what_the_library_gives(system, coder):
    accepted = system.http.post(JOBS, json={"text": TEXT, "code": "I10", "seed": 7})
    assert (accepted.status_code, accepted.json()["state"]) == (202, "queued")
    reply = system.http.get(f"{JOBS}/{accepted.json()['id']}?wait=60")
    job = msgspec.json.decode(reply.content, type=Explanation)
    assert msgspec.structs.replace(job, id="") == coder.explain(TEXT, code="I10", seed=7)
    eventually(lambda: system.metric("dxlens_faithfulness_count", method="gradient_shap"))
    assert system.metric("dxlens_job_duration_seconds_count") >= 1


def test_the_stream_sends_each_state_once_and_ends_with_the_result(system, coder):
    job = system.stub.CreateExplanation(ExplanationRequest(**SLOW))
    seen = list(system.stub.WatchExplanation(ExplanationId(id=job.id)))
    assert [job.state for job in seen] in (
        ["queued", "running", "done"],
        ["queued", "done"],
        ["running", "done"],
        ["done"],
    )
    assert from_response(seen[-1], Explanation).methods == coder.explain(**SLOW).methods


def test_a_retry_a_conflict_a_cancel_and_a_delete(system):
    ahead = [system.http.post(JOBS, json=SLOW).json()["id"] for _ in range(10)]
    body = {"text": TEXT, "idempotency_key": "retry-conflict-cancel"}
    job = system.http.post(JOBS, json=body).json()
    path = f"{JOBS}/{job['id']}"
    assert system.http.post(JOBS, json=body).json()["id"] == job["id"]
    assert system.http.post(JOBS, json=body | {"seed": 1}).status_code == 409
    assert system.http.get(f"{path}?wait=0.02").json()["state"] == "queued"

    changes = system.stub.WatchExplanation(ExplanationId(id=job["id"]))
    assert next(changes).state == "queued"
    assert system.http.post(f"{path}:cancel").json()["state"] == "cancelled"
    assert [change.state for change in changes] == ["cancelled"]

    for job_id in (*ahead, job["id"]):
        assert system.http.delete(f"{JOBS}/{job_id}").is_success
    assert system.http.get(path).status_code == 404
    with pytest.raises(grpc.RpcError) as caught:
        next(system.stub.WatchExplanation(ExplanationId(id=job["id"])))
    assert caught.value.code() == grpc.StatusCode.NOT_FOUND


def test_a_full_queue_says_when_to_retry_and_predictions_need_no_torch_or_job_file(tmp_path):
    prelude = (
        "import sys, threading, types\n"
        "never_loads = types.SimpleNamespace(load=lambda bundle: threading.Event().wait())\n"
        "sys.modules['dxlens.explain.explainer'] = types.SimpleNamespace(Explainer=never_loads)"
    )
    (tmp_path / "state").mkdir()
    (tmp_path / "state/jobs.sqlite3").write_bytes(b"not a database" * 100)
    with Server(tmp_path, "--processes", 1, "--job-capacity", 2, prelude=prelude) as server:
        assert "jobs.sqlite3.damaged" in server.log
        replies = [server.http.post(JOBS, json={"text": TEXT}) for _ in range(3)]
        assert [reply.status_code for reply in replies] == [202, 202, 429]
        assert int(replies[-1].headers["retry-after"]) > 0
        assert server.http.post("/v1/predict", json={"text": TEXT}).is_success
        eventually(lambda: server.metric("dxlens_job_queue_depth") == 2)
        assert server.metric("dxlens_job_oldest_age_seconds") > 0


def test_no_job_is_accepted_while_redis_says_that_it_would_lose_it(split):
    split.redis.client().config_set("appendonly", "no")
    try:
        refused = split.http.post(JOBS, json={"text": TEXT})
        assert refused.status_code == 412 and "appendonly yes" in refused.text
        assert split.http.post("/v1/predict", json={"text": TEXT}).is_success
        eventually(lambda: split.metric("dxlens_job_store_up") == 0 and "appendonly" in split.log)
    finally:
        split.redis.client().config_set("appendonly", "yes")
    assert split.http.post(JOBS, json={"text": TEXT}).status_code == 202
