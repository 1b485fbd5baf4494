"""gRPC calls that wait together are merged, shared among the processes, or refused if too many."""

import grpc
import pytest

from dxlens.api.notes import Note
from dxlens.api.predictions import Prediction
from dxlens.api.wire import from_response
from dxlens.v1 import predictions_pb2
from tests.support.servers import Server

MAX_CALLS = 80
TEXTS = ["Asthma.", "Gout of the left foot.", "Type 2 diabetes and hypertension.", "qwxz"]
# On one core, each call tends to end before gRPC hands over the next. Batches wait far longer than
# a user's do, so that no test depends on how fast the caller sends.
PRELUDE = """
import os
from dxlens_services.gateway import batcher, pipeline
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
batcher._ARRIVAL_GAP_SECONDS, batcher._LONGEST_DELAY_SECONDS = 0.5, 20
def compose(self, *arguments, compose=pipeline.Pipeline._compose):
    with open(os.environ["COMPOSERS"], "a") as composers:
        print(os.getpid(), file=composers)
    return compose(self, *arguments)
pipeline.Pipeline._compose = compose
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("merging")
    arguments = ("gateway", "--processes", 2, "--max-calls", MAX_CALLS)
    env = {"COMPOSERS": folder / "composers"}
    with Server(folder, *arguments, env=env, prelude=PRELUDE) as server:
        yield server


def send(server, notes):
    """All at once, on one connection."""
    messages = [predictions_pb2.Note(text=note.text, id=note.id) for note in notes]
    return [server.stub.Predict.future(message) for message in messages]


def test_waiting_calls_are_merged_and_shared_and_each_gets_its_own_answer(server, coder):
    composers = server.folder / "composers"
    composers.write_text("")
    notes = [Note(text, str(place)) for place, text in enumerate(TEXTS * (MAX_CALLS // len(TEXTS)))]
    answers = [from_response(reply.result(), Prediction) for reply in send(server, notes)]
    assert answers == coder.predict_batch(notes)
    batches = composers.read_text().split()
    assert len(batches) < len(notes) / 2
    assert set(map(int, batches)) == {child.pid for child in server.children("gateway")}


def test_a_flood_is_shed(server):
    replies = send(server, [Note("Asthma.")] * 3 * MAX_CALLS)
    assert {reply.code() for reply in replies} == {
        grpc.StatusCode.OK,
        grpc.StatusCode.RESOURCE_EXHAUSTED,
    }
