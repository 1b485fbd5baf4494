"""Good, malformed and fault-raising requests on every interface, each holding a marker."""

import copy
import json
import socket

import grpc

from dxlens.api import limits
from dxlens.api.generated.inference_pb2 import ModelInferRequest
from dxlens.v1 import explanations_pb2, knowledge_pb2, predictions_pb2
from tests.support.documents import DISCHARGE, SUGGEST, bundle, document, hook_request, pdf

MARKER = "Zqxjmarkervwk"
DIAGNOSIS = "pneumonia"
TEXT = f"Mrs {MARKER}. Assessment: {DIAGNOSIS} {MARKER} {DIAGNOSIS} and hypertension."
INFER = "/v2/models/dxlens/infer"

# Run in the server before it starts. Each fault raises an error that quotes all it can.
FAULTS = """
from dxlens.coding.composer import Composer
from dxlens.explain.task import Task
from dxlens.nlp.features.featurizer import Featurizer

def break_on(owner, name, word, notes_in):
    sound = getattr(owner, name)
    def broken(self, given, *rest):
        notes = notes_in(given)
        if any(word in note.text for note in notes):
            raise RuntimeError(repr(notes)) from ValueError(notes[0].text)
        return sound(self, given, *rest)
    setattr(owner, name, broken)

break_on(Featurizer, "read", "BREAK-READING", list)
break_on(Composer, "answer", "BREAK-COMPOSING", lambda encounter: encounter.request.notes)

def mentions(task, sound=Task.mentions):
    if task.options.seed == 13:
        raise RuntimeError(repr(task))
    return sound(task)

Task.mentions = mentions
"""


def send_everything(server, url):
    """Gives each failure as its status and its bytes. `url` goes wherever a URL can."""
    failures = []
    for text in (TEXT, TEXT + " BREAK-READING", TEXT + " BREAK-COMPOSING", TEXT + "\0"):
        for path, body in _requests(text, url):
            failures += _http(server, "POST", path, json=body)
        failures += _grpc(server, text)
    for path, body in _requests(TEXT, url):
        for content in _damaged(body):
            failures += _http(server, "POST", path, content=content)
    return failures + _attachments(server, url) + _envelopes(server) + _jobs(server)


def _requests(text, url):
    tensor = {"name": "text", "datatype": "BYTES", "shape": [1], "data": [text]}
    override = {"reason": {"code": MARKER}, "userComment": text}
    subject = {"reference": "Patient/p1", "display": MARKER}
    return [
        ("/v1/predict", {"text": text, "id": "n1", "setting": "inpatient", "top_k": 3}),
        ("/v1/predict:batch", {"notes": [{"text": text, "setting": "inpatient"}]}),
        (
            "/v1/predict:encounter",
            {
                "id": "e1",
                "notes": [{"text": text, "id": "n1", "type": "discharge", "date": "2026-11-07"}],
                "patient": {"sex": "female", "birth_date": "1950-01-01"},
                "admitted": "2026-11-03",
                "date": "2026-11-07",
                "billed": ["I10"],
                "procedures": ["0BH17EZ"],
            },
        ),
        ("/v1/claims:check", {"codes": [{"code": "I10", "poa": "Y"}], "procedures": ["0BH17EZ"]}),
        (
            "/v1/explanations",
            {
                "text": text,
                "code": "J18.9",
                "methods": ["gradient_shap"],
                "idempotency_key": MARKER,
            },
        ),
        (SUGGEST, bundle(document(text, subject=subject))),
        (DISCHARGE, hook_request(document(text)) | {"fhirServer": url}),
        (
            f"{DISCHARGE}/feedback",
            {"feedback": [{"card": MARKER, "outcome": "overridden", "overrideReason": override}]},
        ),
        (INFER, {"inputs": [tensor], "outputs": [{"name": "codes"}], "parameters": {"top_k": 1}}),
    ]


def _damaged(body):
    """The note in place of each value and as an extra key of each object, then broken JSON."""

    def places(value, path=()):
        keys = value if isinstance(value, dict) else range(len(value))
        for key in keys:
            yield (*path, key)
            if isinstance(value[key], dict | list):
                yield from places(value[key], (*path, key))
        if isinstance(value, dict):
            yield (*path, TEXT)

    for *path, last in places(body):
        changed = parent = copy.deepcopy(body)
        for key in path:
            parent = parent[key]
        parent[last] = [TEXT] if last == TEXT else TEXT
        yield json.dumps(changed)
    whole = json.dumps(body).encode()
    yield from (whole[:-3], whole + TEXT.encode(), whole.replace(b'"', b'"\xff', 3), TEXT)


def _jobs(server):
    failures = []
    for seed, state in ((0, "done"), (13, "failed")):
        job = server.http.post(
            "/v1/explanations", json={"text": TEXT, "code": "J18.9", "seed": seed}
        )
        reply = server.http.get(job.headers["location"], params={"wait": 60})
        assert reply.json()["state"] == state
        if state == "failed":
            failures.append(("job", reply.content))
    return failures


def _attachments(server, url):
    entity = f'<!DOCTYPE p [<!ENTITY e SYSTEM "{url}">]><p>{TEXT} &e;<img src="{url}"></p>'
    documents = [
        document(entity, "application/xhtml+xml"),
        document(rf"{{\rtf1 {TEXT}}}", "text/rtf"),
        document(rf"{{\rtf1 {TEXT}\uc \u99999999}}", "text/rtf"),
        document(pdf(TEXT), "application/pdf"),
        document(f"%PDF-1.4 {TEXT}", "application/pdf"),
        document(TEXT.encode() + b"\xff"),
        document(TEXT, f"text/plain; charset={MARKER}"),
        document({"contentType": "text/plain", "url": url + MARKER}),
        document(TEXT * (limits.MAX_NOTE_CHARACTERS // len(TEXT) + 1)),
    ]
    failures = [fault for each in documents for fault in _http(server, "POST", SUGGEST, json=each)]
    for upload in (pdf(TEXT), f"%PDF-1.4 {TEXT}", f"PK\3\4{TEXT}", f"MSH|^~\\&|{TEXT}"):
        failures += _http(server, "POST", "/v1/documents:read", content=upload)
    return failures


def _envelopes(server):
    """The marker in paths, queries and headers, and in what is not HTTP at all."""
    failures = []
    paths = [
        "/X",
        "/v2/models/X",
        "/v2/models/dxlens/versions/X",
        "/cds-services/X",
        "/v1/explanations/X",
    ]
    paths += [f"/v1/patterns?{name}=X" for name in ("q", "code", "unit", "limit", "X")]
    for path in paths:
        failures += _http(server, "GET", path.replace("X", TEXT))
        failures += _http(server, "GET", path.replace("X", MARKER))
    failures += _http(server, "POST", SUGGEST, params={"setting": TEXT}, json=document())
    headers = [
        "host",
        "origin",
        "authorization",
        "content-type",
        "content-encoding",
        "x-request-id",
    ]
    for name in (*headers, "x-request-timeout", "inference-header-content-length", "user-agent"):
        failures += _http(server, "POST", INFER, headers={name: TEXT}, content=TEXT)
    chunked = (
        f"POST /v1/predict HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n{TEXT}"
    )
    for port in (server.http_port, server.grpc_port):
        for garbage in (TEXT, chunked):
            with socket.create_connection(("127.0.0.1", port), 30) as connection:
                connection.sendall(f"{garbage}\r\n\r\n".encode())
                failures.append(("garbage", connection.recv(65536)))
    return failures


def _http(server, method, path, **request):
    reply = server.http.request(method, path, **request)
    if not reply.is_success:
        return [(reply.status_code, reply.content + repr(reply.headers.raw).encode())]
    results = reply.json().get("results", ())
    return [("note", json.dumps(each).encode()) for each in results if "error" in each]


def _grpc(server, text):
    notes = [predictions_pb2.Note(text=text), predictions_pb2.Note(text=text, setting=text)]
    tensor = {"name": "text", "datatype": "BYTES", "shape": [1]}
    typed = tensor | {"contents": {"bytes_contents": [text.encode()]}}
    infer = "inference.GRPCInferenceService/ModelInfer"
    calls = [
        *(("dxlens.v1.Dxlens/Predict", note) for note in notes),
        ("dxlens.v1.Dxlens/PredictBatch", predictions_pb2.PredictBatchRequest(notes=notes)),
        (
            "dxlens.v1.Dxlens/CreateExplanation",
            explanations_pb2.ExplanationRequest(text=text, code=text),
        ),
        (
            "dxlens.v1.Dxlens/CreateExplanation",
            explanations_pb2.ExplanationRequest(text=text, methods=[text]),
        ),
        ("dxlens.v1.Dxlens/CancelExplanation", explanations_pb2.ExplanationId(id=text)),
        ("dxlens.v1.Dxlens/ListPatterns", knowledge_pb2.PatternQuery(unit=text)),
        (infer, ModelInferRequest(model_name="dxlens", inputs=[typed])),
        (
            infer,
            ModelInferRequest(
                model_name="dxlens", inputs=[tensor], raw_input_contents=[text.encode()]
            ),
        ),
        (infer, ModelInferRequest(model_name=text)),
    ]
    failures = []
    for method, message in calls:
        whole = message.SerializeToString()
        for content in (whole, whole[:-1], whole.replace(b"Mrs", b"\xffrs")):
            try:
                server.channel.unary_unary(f"/{method}")(content, timeout=60)
            except grpc.RpcError as error:
                failures.append(
                    (error.code(), f"{error.details()} {error.trailing_metadata()}".encode())
                )
    return failures
