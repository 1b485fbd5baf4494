"""Each method of the clients, with its checks and its retries, written once and with no I/O.

A call is a generator. It yields an `Attempt` to send, or seconds to pause, and is sent each
attempt's answer or error. `Client` and `AsyncClient` only run it.
"""

import datetime
import random
import re
import time
import uuid
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict, TypeVar, Unpack

import msgspec

from dxlens import errors
from dxlens.api import limits
from dxlens.api.arguments import (
    ClaimOptions,
    Codes,
    EncounterOptions,
    NoteOptions,
    Notes,
    build_claim,
    build_encounter,
    build_note,
    convert,
)
from dxlens.api.batches import CheckedBatch
from dxlens.api.claims import CheckedClaim
from dxlens.api.codes import CodePage, CodeQuery
from dxlens.api.documents import DocumentList
from dxlens.api.encounters import notes_of
from dxlens.api.explanations import FINAL_STATES, Explanation, MethodName, build_explanation
from dxlens.api.facts import Patient
from dxlens.api.knowledge import PatternPage, PatternQuery
from dxlens.api.model import ModelInfo
from dxlens.api.notes import Note, Setting, check_note, check_text
from dxlens.api.predictions import NoteError, Prediction
from dxlens.api.statuses import error_of
from dxlens.client import methods
from dxlens.client.methods import Attempt, Method

T = TypeVar("T")
Call = Generator[Attempt | float, Any, T]

_FIRST_PAUSE = 0.2
_LONGEST_PAUSE = 2.0
# JSON spends at most six bytes on a character, so this much always fits in a request.
_BATCH_CHARACTERS = limits.MAX_REQUEST_BYTES // 8


class ExplanationOptions(TypedDict, total=False):
    id: str
    code: str
    methods: Sequence[MethodName]
    seed: int
    steps: int
    samples: int
    setting: Setting
    all_mentions: bool
    idempotency_key: str
    patient: Patient | Mapping[str, Any] | None
    date: datetime.date | str | None
    min_probability: float | None
    encounter: Notes


class PatternFilters(TypedDict, total=False):
    q: str
    code: str
    unit: str
    id: int
    limit: int
    offset: int
    records: bool


@dataclass(frozen=True)
class Calls:
    timeout: float
    retries: int

    def predict(
        self, text: str, *, timeout: float | None = None, **options: Unpack[NoteOptions]
    ) -> Call[Prediction]:
        """Code one note. The options are the fields of `Note`."""
        note = build_note(text, options)
        answer: Prediction = yield from self._send(methods.PREDICT, note, timeout)
        return answer.with_notes({note.id: text})

    def predict_batch(
        self, notes: Sequence[Note | str], *, timeout: float | None = None
    ) -> Call[list[Prediction | NoteError]]:
        """One result a note, in order. A long list goes as several requests, `timeout` each."""
        checked = CheckedBatch(notes, _check_types_too)
        results: list[Prediction | NoteError] = []
        for batch in _batches(checked.good):
            answer = yield from self._send(methods.PREDICT_BATCH, batch, timeout)
            results += answer.results
        return list(checked.results(results))

    def predict_encounter(
        self, notes: Notes, *, timeout: float | None = None, **options: Unpack[EncounterOptions]
    ) -> Call[Prediction]:
        """Code all the notes of a stay or visit as one claim. A note is a text or a dict."""
        request = build_encounter(notes, options)
        answer: Prediction = yield from self._send(methods.PREDICT_ENCOUNTER, request, timeout)
        return answer.with_notes({note.id: note.text for note in notes_of(request)})

    def check_claim(
        self, codes: Codes, *, timeout: float | None = None, **options: Unpack[ClaimOptions]
    ) -> Call[CheckedClaim]:
        """Run the edits and the grouper on any codes. The first is the principal diagnosis."""
        return self._send(methods.CHECK_CLAIM, build_claim(codes, options), timeout)

    def read_document(
        self, data: bytes, content_type: str = "", *, timeout: float | None = None
    ) -> Call[DocumentList]:
        """The text of a PDF, DOCX, RTF, HTML, HL7 v2 or C-CDA file, given as its bytes."""
        if not isinstance(data, bytes):
            raise errors.InvalidInputError(f"data must be bytes, not {type(data).__name__}.")
        if not re.fullmatch("[ -~]*", content_type):
            raise errors.InvalidInputError("content_type must be one line of ASCII.")
        return self._send(methods.READ_DOCUMENT, methods.File(data, content_type.strip()), timeout)

    def explain(
        self, text: str = "", *, timeout: float | None = None, **options: Unpack[ExplanationOptions]
    ) -> Call[Explanation]:
        """Submit a job and wait for it. A job that fails raises its error."""
        deadline = self._deadline(timeout)
        job = yield from self.submit_explanation(text, timeout=timeout, **options)
        job = yield from self.wait_for_explanation(job.id, timeout=deadline - time.monotonic())
        if job.error:
            raise error_of(job.error.code, job.error.message)
        if job.state == "cancelled":
            raise errors.ConflictError("The explanation was cancelled.")
        return job

    def submit_explanation(
        self, text: str = "", *, timeout: float | None = None, **options: Unpack[ExplanationOptions]
    ) -> Call[Explanation]:
        # With a key, a retry finds the job that the lost attempt made.
        key = options.get("idempotency_key") or uuid.uuid4().hex
        request = build_explanation(text, {**options, "idempotency_key": key})
        return self._send(methods.SUBMIT, request, timeout)

    def get_explanation(self, id: str, *, timeout: float | None = None) -> Call[Explanation]:
        return self._send(methods.GET, _job_id(id), timeout)

    def wait_for_explanation(self, id: str, *, timeout: float | None = None) -> Call[Explanation]:
        """The job, once it is done, failed or cancelled."""
        deadline = self._deadline(timeout)
        while True:
            job = yield from self._send(methods.WAIT, _job_id(id), deadline - time.monotonic())
            if job.state in FINAL_STATES:
                return job
            yield 0.05  # Near its deadline, a long poll answers at once.

    def cancel_explanation(self, id: str, *, timeout: float | None = None) -> Call[Explanation]:
        return self._send(methods.CANCEL, _job_id(id), timeout)

    def delete_explanation(self, id: str, *, timeout: float | None = None) -> Call[None]:
        yield from self._send(methods.DELETE, _job_id(id), timeout)

    def model(self, *, timeout: float | None = None) -> Call[ModelInfo]:
        return self._send(methods.MODEL, methods.Empty(), timeout)

    def patterns(
        self, *, timeout: float | None = None, **filters: Unpack[PatternFilters]
    ) -> Call[PatternPage]:
        """Search the knowledge base."""
        return self._send(methods.PATTERNS, convert(filters, PatternQuery), timeout)

    def codes(
        self,
        q: str,
        *,
        limit: int = 20,
        offset: int = 0,
        date: datetime.date | str | None = None,
        timeout: float | None = None,
    ) -> Call[CodePage]:
        """Search the whole code set by code, title or common name."""
        query = convert({"q": q, "limit": limit, "offset": offset, "date": date}, CodeQuery)
        return self._send(methods.CODES, query, timeout)

    def _deadline(self, timeout: float | None) -> float:
        return time.monotonic() + (self.timeout if timeout is None else timeout)

    def _send(self, method: Method, request: msgspec.Struct, timeout: float | None) -> Call[Any]:
        """Try the request until it is answered, fails for good, or runs out of time."""
        deadline, tries = self._deadline(timeout), 0
        while (left := deadline - time.monotonic()) > 0:
            answer = yield Attempt(method, request, left)
            if not isinstance(answer, errors.DxlensError):
                return answer
            if tries and method is methods.DELETE and isinstance(answer, errors.NotFoundError):
                return methods.Empty()  # The attempt whose answer was lost deleted it.
            pause = min(_FIRST_PAUSE * 2**tries, _LONGEST_PAUSE) * random.uniform(0.75, 1.25)
            if isinstance(answer, errors.OverloadedError):
                pause += 1
            tries += 1
            if not answer.retryable or tries > self.retries or time.monotonic() + pause >= deadline:
                raise answer
            yield pause
        raise errors.DeadlineError("The deadline passed before the answer came.")


def _job_id(id: str) -> methods.JobId:
    """It goes into a URL's path, where anything else could name another route."""
    if not re.fullmatch(r"[\w-]{1,256}", id, re.ASCII):
        raise errors.NotFoundError("There is no such explanation.")
    return methods.JobId(id)


def _check_types_too(note: Note) -> None:
    """protobuf would fail the whole batch on one field of the wrong type."""
    check_text(note.text)
    check_note(convert(note, Note))


def _batches(notes: list[Note]) -> Iterator[methods.Batch]:
    batch: list[Note] = []
    characters = 0
    for note in notes:
        size = len(note.text) + sum(map(len, note.billed or ()))
        characters += size
        if len(batch) == limits.MAX_BATCH_NOTES or characters > _BATCH_CHARACTERS:
            yield methods.Batch(batch)
            batch, characters = [], size
        batch.append(note)
    if batch:
        yield methods.Batch(batch)
