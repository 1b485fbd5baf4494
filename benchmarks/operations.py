"""Encounters, audits, claim checks, documents and the worklist, for `benchmarks.interfaces`."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

import dxlens
from benchmarks.contenders import Endpoint, grpc_endpoint, http_endpoint
from benchmarks.documents import WRITERS, lines_of
from benchmarks.load import over_http
from benchmarks.notes import generate
from benchmarks.timing import time_command, time_endpoint, time_function
from dxlens.documents.formats import TYPES_BY_ENDING
from dxlens.v1.claims_pb2 import ClaimRequest
from dxlens.v1.documents_pb2 import DocumentFile
from dxlens.v1.predictions_pb2 import EncounterRequest
from tests.support import documents
from tests.support.servers import Server

ENCOUNTERS = 12
CLAIM_CODES = 25
# Each gateway process starts its document reader on first use, so all must get a call first.
WARM_UP_CALLERS = 4
FORMATS = ("PDF", "DOCX", "HL7 v2", "C-CDA")
STAY, LONG_STAY, AUDIT, CHECK = "5 notes", "50 notes", "Audit", "Claim check"
COLUMNS = (STAY, LONG_STAY, AUDIT, CHECK, *FORMATS)

Json = dict[str, Any]
Cells = dict[str, float]


class Operations:
    """Each method times one interface, on the same inputs.

    FHIR, CDS Hooks and the command line code a document. The others only read it.
    """

    def __init__(self, server: Server, coder: dxlens.Coder, model: str | Path) -> None:
        self._server, self._coder, self._model = server, coder, ("--model", model)
        stays = _encounters(ENCOUNTERS, 5)
        self._claims = [_claim(coder, stay) for stay in stays]
        # Each stay is audited against half of its own claim and half of another's.
        audits = [
            stay | {"billed": list(dict.fromkeys([*own[::2], *other[::2]]))}
            for stay, own, other in zip(stays, self._claims, self._claims[::-1], strict=True)
        ]
        self._encounters = {STAY: stays, LONG_STAY: _encounters(2, 50), AUDIT: audits}
        lines = lines_of(next(generate(1, seed=5)))
        self._files = {
            name: (WRITERS[name][1](lines), TYPES_BY_ENDING[WRITERS[name][0]]) for name in FORMATS
        }

    def rows(self) -> Iterator[tuple[str, Cells]]:
        yield "Library", self._in_python(self._coder)
        yield "gRPC", self._over_grpc()
        yield "HTTP", self._over_http()
        yield "FHIR", self._as_fhir(documents.SUGGEST, lambda bundle: bundle)
        yield "CDS Hooks", self._as_fhir(documents.DISCHARGE, documents.hook_request)
        with dxlens.Client(self._server.address) as client:
            yield "Client", self._in_python(client)
        yield "Command line", self._on_the_command_line()

    def worklist(self) -> Cells:
        """Over HTTP, on encounters of five notes. The first step adds those that the others use."""
        http = self._server.http
        token = (self._server.state / "review-token").read_text().strip()
        http.headers["authorization"] = f"Bearer {token}"
        versions: dict[str, int] = {}

        def call(method: str, path: str, body: Json | None = None) -> Json:
            return http.request(method, f"/v1/reviews{path}", json=body).raise_for_status().json()

        def add(stay: Json) -> None:
            review = call("POST", "", {"encounter": stay | {"id": f"stay-{len(versions)}"}})
            versions[review["id"]] = review["version"]

        def save(review: str) -> None:
            codes = [{"code": code} for code in next(claims)]
            change = {"version": versions[review], "codes": codes}
            versions[review] = call("PATCH", f"/{review}", change)["version"]

        claims = itertools.cycle(self._claims)
        return {
            "Add": time_function(add, self._encounters[STAY]),
            "Open": time_function(lambda review: call("GET", f"/{review}"), list(versions)),
            "Save a claim": time_function(save, list(versions)),
            "List": time_function(partial(call, "GET"), ["?status=open"]),
        }

    def _in_python(self, coder: dxlens.Coder | dxlens.Client) -> Cells:
        return {
            **{n: time_function(coder.predict_encounter, e) for n, e in self._encounters.items()},
            CHECK: time_function(coder.check_claim, self._claims),
            **{
                name: time_function(lambda file: coder.read_document(*file), [file])
                for name, file in self._files.items()
            },
        }

    def _over_grpc(self) -> Cells:
        def method(name: str, encode: Callable[[Any], object]) -> Endpoint:
            return grpc_endpoint(self._server.grpc_port, f"/dxlens.v1.Dxlens/{name}", encode)

        check = method("CheckClaim", lambda codes: ClaimRequest(codes=[{"code": c} for c in codes]))
        read = method("ReadDocument", lambda file: DocumentFile(data=file[0], content_type=file[1]))
        return {
            **self._each_encounter(method("PredictEncounter", lambda e: EncounterRequest(**e))),
            CHECK: time_endpoint(check, self._claims),
            **{
                name: time_endpoint(read, [file], WARM_UP_CALLERS)
                for name, file in self._files.items()
            },
        }

    def _over_http(self) -> Cells:
        port = self._server.http_port
        cells = self._each_encounter(http_endpoint(port, "/v1/predict:encounter", dict))
        check = http_endpoint(port, "/v1/claims:check", lambda codes: {"codes": codes})
        cells[CHECK] = time_endpoint(check, self._claims)
        for name, (data, content_type) in self._files.items():
            upload = Endpoint(partial(over_http, port, "/v1/documents:read", content_type), bytes)
            cells[name] = time_endpoint(upload, [data], WARM_UP_CALLERS)
        return cells

    def _as_fhir(self, path: str, wrap: Callable[[Json], Json]) -> Cells:
        def encode(stay: Json) -> Json:
            notes = (documents.document(note["text"], id=note["id"]) for note in stay["notes"])
            return wrap(documents.bundle(*notes))

        port = self._server.http_port
        stays = http_endpoint(port, path, encode)
        cells = {name: time_endpoint(stays, self._encounters[name]) for name in (STAY, LONG_STAY)}
        files = http_endpoint(port, path, lambda f: wrap(documents.bundle(documents.document(*f))))
        for name, file in self._files.items():
            cells[name] = time_endpoint(files, [file], WARM_UP_CALLERS)
        return cells

    def _on_the_command_line(self) -> Cells:
        cells, folder = {}, self._server.folder
        audit = ["audit", "--out", folder / "audit.csv"]
        for name, stays in self._encounters.items():
            (file := folder / "stay.jsonl").write_bytes(msgspec.json.encode(stays[0]))
            command = audit if name == AUDIT else ["predict", "--json"]
            cells[name] = time_command(*command, file, *self._model)
        for name, (data, _) in self._files.items():
            (file := folder / f"note{WRITERS[name][0]}").write_bytes(data)
            cells[name] = time_command("predict", "--json", file, *self._model)
        return cells | {CHECK: time_command("check", *self._claims[0], "--json", *self._model)}

    def _each_encounter(self, endpoint: Endpoint) -> Cells:
        return {name: time_endpoint(endpoint, stays) for name, stays in self._encounters.items()}


def _encounters(count: int, notes_each: int) -> list[Json]:
    texts = generate(count * notes_each, seed=4)
    return [
        {"notes": [{"id": f"n{number}", "text": next(texts)} for number in range(notes_each)]}
        for _ in range(count)
    ]


def _claim(coder: dxlens.Coder, stay: Json) -> list[str]:
    answer = coder.predict_encounter(stay | {"top_k": CLAIM_CODES})
    return [code.code for code in answer.codes[:CLAIM_CODES]]
