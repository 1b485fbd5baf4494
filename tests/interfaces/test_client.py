import asyncio
import inspect
import socket
import subprocess
import sys
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import dxlens
from dxlens import errors
from dxlens.api import limits
from dxlens.api.predictions import NoteError
from tests.support.documents import NOTE, pdf
from tests.support.servers import free_port


class Awaited:
    """An AsyncClient behind blocking calls, so that one test serves both clients."""

    def __init__(self, address, **options):
        self._loop = asyncio.Runner()
        self._client = dxlens.AsyncClient(address, **options)

    def __getattr__(self, name):
        return lambda *a, **k: self._loop.run(getattr(self._client, name)(*a, **k))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
        self._loop.close()


@pytest.fixture(params=["grpc", "http"])
def scheme(request):
    return request.param


@pytest.fixture(params=[dxlens.Client, Awaited])
def connect(request, scheme):
    return lambda port, **options: request.param(f"{scheme}://127.0.0.1:{port}", **options)


@pytest.fixture
def client(connect, scheme, single):
    with connect(getattr(single, f"{scheme}_port")) as connected:
        yield connected


def test_answers_equal_those_of_the_library(client, coder):
    options = {"id": "é", "top_k": 0, "setting": "outpatient"}
    notes = [NOTE, "", dxlens.Note("Asthma 🙂", "a"), dxlens.Note("a\ud800", "b"), 7]
    assert client.predict(NOTE) == coder.predict(NOTE)
    assert client.predict(NOTE, **options) == coder.predict(NOTE, **options)
    assert client.predict_batch(notes) == coder.predict_batch(notes)
    assert client.predict_batch([]) == []
    assert client.model() == coder.model()
    for query in ({"q": "diabetes", "limit": 3}, {"id": 0, "records": True}, {"limit": 0}):
        assert client.patterns(**query) == coder.patterns(**query)


def test_a_file_is_read_into_text(client):
    (read,) = client.read_document(pdf("Asthma.")).documents
    assert (read.format, read.text.strip(), read.patient) == ("pdf", "Asthma.", None)
    with pytest.raises(errors.InvalidInputError, match="no text"):
        client.read_document(b" ", "text/plain")


def test_the_life_of_a_job(client):
    key = uuid.uuid4().hex
    done = client.explain(NOTE, methods=["integrated_gradients"], idempotency_key=key)
    assert (done.state, [each.method for each in done.methods]) == (
        "done",
        ["integrated_gradients"],
    )
    assert done.methods[0].attributions[0].spans
    again = client.submit_explanation(NOTE, methods=["integrated_gradients"], idempotency_key=key)
    assert client.get_explanation(again.id) == client.wait_for_explanation(done.id) == done
    with pytest.raises(errors.ConflictError):
        client.submit_explanation(NOTE, seed=1, idempotency_key=key)
    assert client.cancel_explanation(client.submit_explanation(NOTE).id).state in (
        "cancelled",
        "done",
    )
    client.delete_explanation(done.id)
    with pytest.raises(errors.NotFoundError):
        client.get_explanation(done.id)


def test_failures_keep_their_kinds(client):
    for kind, call in [
        (errors.InvalidInputError, lambda: client.predict(" ")),
        (errors.InvalidInputError, lambda: client.predict(NOTE, top_k="3")),
        (errors.InvalidInputError, lambda: client.predict(NOTE, id="\ud800")),
        (errors.InvalidInputError, lambda: client.predict_batch(NOTE)),
        (errors.InvalidInputError, lambda: client.patterns(limit=2**40)),
        (errors.InvalidInputError, lambda: client.explain(NOTE, steps=1)),
        (errors.TooLargeError, lambda: client.predict("a" * (limits.MAX_NOTE_CHARACTERS + 1))),
        (errors.NotFoundError, lambda: client.get_explanation("../model")),
    ]:
        with pytest.raises(kind):
            call()


def test_a_list_past_the_limit_goes_as_several_requests(single):
    notes = [dxlens.Note("Asthma.", str(n), 1) for n in range(limits.MAX_BATCH_NOTES + 5)]
    with dxlens.Client(single.address) as client:
        results = client.predict_batch(notes)
    assert [result.id for result in results] == [note.id for note in notes]
    assert not any(isinstance(result, NoteError) for result in results)


def test_a_silent_server_meets_the_deadline_and_an_absent_one_is_unavailable(connect):
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        connect(silent.getsockname()[1]) as client,
        pytest.raises(errors.DeadlineError),
    ):
        client.predict(NOTE, timeout=0.1)
    with connect(free_port(), retries=0) as client, pytest.raises(errors.UnavailableError):
        client.model()


@contextmanager
def losing_first_answers(server):
    """A proxy that passes every request on, and answers each first try with a bare 502."""
    answers = []

    class Proxy(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            answers.append(reply := server.http.request(self.command, self.path, content=body))
            lost = len(answers) % 2
            self.send_response(502 if lost else reply.status_code)
            self.end_headers()
            self.wfile.write(b"Bad gateway" if lost else reply.content)

        do_POST = do_DELETE = relay

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.02,)).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_port}", answers
        finally:
            proxy.shutdown()


def test_a_retry_after_a_lost_answer_makes_no_second_job(single):
    with losing_first_answers(single) as (url, answers), dxlens.Client(url) as client:
        job = client.submit_explanation(NOTE)
        assert [answer.json()["id"] for answer in answers] == [job.id, job.id]
        client.delete_explanation(job.id)
        assert [answer.status_code for answer in answers[2:]] == [204, 404]


@pytest.mark.parametrize("address", ["", "localhost", "ftp://host:1", "host:port", "host:1/v1"])
def test_a_bad_address_is_refused_at_once(address):
    with pytest.raises(errors.InvalidInputError, match="host:port"):
        dxlens.Client(address)


def test_both_clients_have_the_librarys_methods():
    def methods(kind):
        found = inspect.getmembers(kind, inspect.isfunction)
        return {name: inspect.signature(method) for name, method in found if name[0] != "_"}

    assert methods(dxlens.Client) == methods(dxlens.AsyncClient)
    assert methods(dxlens.Coder).keys() - {"predict_frame"} <= methods(dxlens.Client).keys()


def test_the_client_loads_no_model_code_and_keeps_local_notes_from_a_proxy(single):
    program = f"""
import sys, dxlens
for address in ({single.address!r}, {single.url!r}):
    assert dxlens.Client(address, retries=0).predict("Asthma.").codes
assert not {{"numpy", "numba", "onnxruntime", "bentoml", "dxlens.coder"}} & set(sys.modules)
"""
    proxy = {"http_proxy": f"http://127.0.0.1:{free_port()}"}
    subprocess.run([sys.executable, "-c", program], env=proxy, check=True)
