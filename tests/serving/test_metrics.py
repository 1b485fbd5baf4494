"""What an operator sees of calls and of the model."""

import numpy as np
import pytest

from dxlens.v1 import predictions_pb2
from dxlens_services.gateway.quality import divergence
from tests.support.servers import eventually


def test_every_service_counts_its_calls(split, coder):
    def counts():
        calls = {"gateway": "Predict", "featurizer": "Read", "pdd": "Score", "multirescnn": "Score"}
        return [
            split.metric(name, service=service, transport="grpc", call=call)
            for service, call in calls.items()
            for name in ("dxlens_calls_total", "dxlens_call_seconds_count")
        ]

    before = counts()
    split.stub.Predict(predictions_pb2.Note(text="asthma"))
    assert counts() == [count + 1 for count in before]
    serving = split.samples("dxlens_model_info", model_version=coder.bundle.version, demo="true")
    assert len({sample.labels["service"] for sample in serving}) == 6


def test_batches_and_their_notes_are_counted(system):
    def counts():
        names = ("dxlens_batch_notes_count", "dxlens_batch_notes_sum")
        return np.array([system.metric(name, service="gateway") for name in names])

    before = counts()
    system.http.post("/v1/predict:batch", json={"notes": [{"text": "asthma"}] * 5})
    batches, notes = counts() - before
    assert 1 <= batches < notes == 5


def test_callers_cannot_add_labels(single):
    for number in range(3):
        single.http.get(f"/made-up-{number}")
        single.http.get(f"/v1/explanations/made-up-{number}")
        single.http.get(f"/metrics/made-up-{number}")
    assert "made-up" not in single.http.get("/metrics").text
    assert single.metric("dxlens_calls_total", call="unknown", outcome="not_found") >= 6


def test_suggestions_agreement_and_drift(single, coder):
    notes = [{"text": "Type 2 diabetes. Kuru."}] * 600 + [{"text": "qwxz"}]
    scored, unscored = sorted(
        coder.predict(notes[0]["text"], top_k=0).codes, key=lambda code: code.basis
    )
    assert (scored.basis, unscored.basis) == ("model", "wording")
    series = [
        ("dxlens_suggestions_total", {"code": scored.code, "basis": "model"}, 600),
        ("dxlens_suggestions_total", {"code": "other", "basis": "wording"}, 600),
        ("dxlens_model_votes_total", {"by": "both"}, 600),
        ("dxlens_notes_total", {"result": "nothing"}, 1),
    ]
    targets = [single.metric(name, **labels) + more for name, labels, more in series]
    # The last notes push the first 600 out of each process's unfinished step.
    for batch in (notes, notes[:100]):
        single.http.post("/v1/predict:batch", json={"notes": batch}).raise_for_status()
    for (name, labels, _), target in zip(series, targets, strict=True):
        eventually(lambda: single.metric(name, **labels) >= target)  # noqa: B023
    assert not single.samples("dxlens_suggestions_total", code=unscored.code)
    assert 0.3 < eventually(lambda: single.metric("dxlens_feature_drift")) <= 1


def test_counts_by_code_move_only_in_steps_of_twenty_notes(single):
    def published():
        return single.metric("dxlens_suggestions_total", code="I10")

    def code(count):
        for _ in range(count):
            single.http.post("/v1/predict", json={"text": "Essential hypertension."})
        return published()

    # Finish the step that earlier tests began in this connection's process.
    start = published()
    start = eventually(lambda: (now := code(1)) != start and now)
    assert [code(19), code(1)] == [start, start + 20]


def test_divergence_runs_from_alike_to_disjoint():
    trained = np.array([0.5, 0.5, 0, 0])
    assert divergence(np.array([7.0, 7, 0, 0]), trained) == 0
    assert divergence(np.array([0.0, 1, 1, 0]), trained) == pytest.approx(0.5)
    assert divergence(np.array([0.0, 0, 1, 3]), trained) == pytest.approx(1)
    assert divergence(np.zeros(4), trained) == 1
