"""The single process and the split services give the library's answers, on both transports."""

from importlib.resources import files

import grpc
import msgspec
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from dxlens.api.explanations import ExplanationRequest
from dxlens.api.notes import Note
from dxlens.api.predictions import Prediction
from dxlens.api.wire import from_response, to_message
from dxlens.v1 import explanations_pb2, knowledge_pb2, model_pb2, predictions_pb2

SAMPLES = [f.read_text() for f in files("dxlens.samples").iterdir() if f.name.endswith(".txt")]
NOTES = [
    *(Note(text, f"sample-{place}") for place, text in enumerate(SAMPLES)),
    Note("Possible pneumonia. No fever.", "clinic", 3, "outpatient"),
    Note("Possible pneumonia. No fever.", "all", 0, all_mentions=True),
    Note("😷 Señora with asthma;\r\nmother had breast cancer.", "unicode"),
    Note("qwxz", "nothing known"),
    Note("\n".join(SAMPLES).ljust(100_000), "large"),
]


def as_json(value):
    return msgspec.json.decode(msgspec.json.encode(value))


def as_message(note):
    return to_message(note, predictions_pb2.Note)


def test_single_notes(system, coder):
    for note, expected in zip(NOTES, coder.predict_batch(NOTES), strict=True):
        assert system.http.post("/v1/predict", json=as_json(note)).json() == as_json(expected)
        assert from_response(system.stub.Predict(as_message(note)), Prediction) == expected


def test_a_batch_that_takes_many_slices_keeps_its_order(system, coder):
    notes = [msgspec.structs.replace(note, id=str(i)) for i, note in enumerate(NOTES * 12)]
    expected = coder.predict_batch(notes)
    reply = system.http.post("/v1/predict:batch", json={"notes": as_json(notes)})
    assert reply.json() == {"results": as_json(expected)}
    request = predictions_pb2.PredictBatchRequest(notes=map(as_message, notes))
    results = system.stub.PredictBatch(request).results
    assert [from_response(result, Prediction) for result in results] == expected


def test_concurrent_calls_each_get_their_own_answer(system, coder):
    notes = [msgspec.structs.replace(note, id=str(i)) for i, note in enumerate(NOTES[:-1] * 10)]
    replies = [system.stub.Predict.future(as_message(note)) for note in notes]
    answers = [from_response(reply.result(), Prediction) for reply in replies]
    assert answers == coder.predict_batch(notes)


def test_a_bad_note_fails_alone(system):
    notes = [
        b'{"id": "first", "text": "asthma \\ud83d\\ude37 C:\\\\ud800", "top_k": 2.0}',
        b'{"id": "empty", "text": " "}',
        b'{"id": "missing"}',
        b'{"id": "number", "text": 7}',
        b'{"id": "cut", "text": "asthma \\ud83d"}',
        b'{"id": "latin-1", "text": "caf\xe9"}',
        b'{"id": "setting", "text": "asthma", "setting": "home"}',
        b"null",
        b'{"id": "long", "text": "%s"}' % (b"a" * 1_000_001),
        b'{"id": "last", "text": "asthma"}',
    ]
    body = b'{"notes": [%s]}' % b",".join(notes)
    results = system.http.post("/v1/predict:batch", content=body).json()["results"]
    assert [(result["id"], result.get("error", {}).get("code")) for result in results] == [
        ("first", None),
        *((name, "invalid_input") for name in ("empty", "missing", "number", "cut", "latin-1")),
        ("setting", "invalid_input"),
        ("", "invalid_input"),
        ("long", "too_large"),
        ("last", None),
    ]
    request = predictions_pb2.PredictBatchRequest(
        notes=[{"id": "a"}, {"id": "b", "text": "asthma"}, {"id": "c", "text": "x", "setting": "y"}]
    )
    assert [(r.id, r.error.code) for r in system.stub.PredictBatch(request).results] == [
        ("a", "invalid_input"),
        ("b", ""),
        ("c", "invalid_input"),
    ]


def test_null_means_the_default(single):
    def post(path, body):
        return single.http.post(f"/v1/{path}", json=body)

    plain = {"text": "Essential hypertension."}
    note = plain | dict.fromkeys(Note.__struct_fields__[1:])
    expected = post("predict", plain).json()
    assert (
        post("predict", note).json() == post("predict", note | {"top_k": 10.0}).json() == expected
    )
    assert post("predict:batch", {"notes": [note]}).json() == {"results": [expected]}
    job = post("explanations", dict.fromkeys(ExplanationRequest.__struct_fields__) | plain)
    assert (job.status_code, job.json()["code"]) == (202, "I10")
    for fault in ({"text": None}, {"top_k": "3"}, {"top_k": 2.5}, {"unknown": None}):
        assert post("predict", note | fault).status_code == 400


def test_an_empty_batch(single):
    assert single.http.post("/v1/predict:batch", json={"notes": []}).json() == {"results": []}
    assert not single.stub.PredictBatch(predictions_pb2.PredictBatchRequest()).results


def test_model_and_patterns(system, coder):
    assert system.http.get("/v1/model").json() == as_json(coder.model())
    assert system.stub.GetModel(model_pb2.GetModelRequest()).model_version == coder.bundle.version
    expected = coder.patterns(q="diabetes", limit=3)
    assert system.http.get("/v1/patterns?q=diabetes&limit=3").json() == as_json(expected)
    page = system.stub.ListPatterns(knowledge_pb2.PatternQuery(q="diabetes", limit=3))
    assert page == to_message(expected, knowledge_pb2.PatternPage)
    assert len(page.patterns) == 3


def test_both_systems_explain_alike(single, split):
    accepted = single.http.post("/v1/explanations", json={"text": SAMPLES[0]})
    job = split.stub.CreateExplanation(explanations_pb2.ExplanationRequest(text=SAMPLES[0]))
    assert accepted.status_code == 202
    *_, last = split.stub.WatchExplanation(explanations_pb2.ExplanationId(id=job.id))
    assert last.state == "done"
    location = accepted.headers["location"]
    done = single.http.get(location, params={"wait": 60}).json()
    assert done | {"id": job.id} == split.http.get(f"/v1/explanations/{job.id}").json()
    assert single.http.post(f"{location}:cancel").json()["state"] == "done"
    assert single.http.delete(location).status_code == 204
    assert single.http.get(location).status_code == 404


def test_probes_health_and_reflection(system):
    assert system.http.get("/livez").status_code == system.http.get("/readyz").status_code == 200
    check = health_pb2_grpc.HealthStub(system.channel).Check
    for name in ("", "dxlens.v1.Dxlens"):
        assert check(health_pb2.HealthCheckRequest(service=name)).status == 1
    with pytest.raises(grpc.RpcError):
        check(health_pb2.HealthCheckRequest(service="other"))
    assert "dxlens.v1.Dxlens" in ProtoReflectionDescriptorDatabase(system.channel).get_services()


def test_the_printed_request_works(single):
    assert single.url in single.output and single.address in single.output
    body = single.output.rpartition("-d '")[2].rstrip("'\n")
    assert single.http.post("/v1/predict", content=body).json()["codes"][0]["suggested"]


def test_only_the_explanation_worker_loads_torch(split):
    for role in ("gateway", "featurizer", "pdd", "multirescnn", "explainer"):
        for child in split.children(role):
            assert not [m.path for m in child.memory_maps() if "/torch/" in m.path]
