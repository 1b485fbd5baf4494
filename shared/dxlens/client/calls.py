"""What a client says and when it tries again, written once and with no I/O.

A conversation yields an `Exchange` to make, or seconds to pause, and is sent each exchange's
answer or error. `Client` and `AsyncClient` only drive it.
"""

import random
import re
import time
import uuid
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict, TypeVar

import msgspec

from dxlens import errors
from dxlens.api import limits
from dxlens.api.batches import CheckedBatch
from dxlens.api.codes import CodePage, CodeQuery
from dxlens.api.explanations import FINAL_STATES, Explanation, ExplanationRequest, MethodName
from dxlens.api.knowledge import PatternPage, PatternQuery
from dxlens.api.model import ModelInfo
from dxlens.api.notes import Note, Setting, check_note
from dxlens.api.predictions import NoteError, Prediction
from dxlens.api.statuses import error_of
from dxlens.api.validation import invalid
from dxlens.client import methods
from dxlens.client.methods import Exchange, Method

T = TypeVar("T")
Conversation = Generator[Exchange | float, Any, T]

_FIRST_PAUSE = 0.2
_LONGEST_PAUSE = 2.0
# JSON spends at most six bytes on a character, so this much always fits in a request.
_BATCH_CHARACTERS = limits.MAX_REQUEST_BYTES // 8


class NoteOptions(TypedDict, total=False):
    id: str
    top_k: int
    setting: Setting
    all_mentions: bool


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


class PatternFilters(TypedDict, total=False):
    q: str
    code: str
    unit: str
    id: int
    limit: int
    offset: int
    records: bool


@dataclass(frozen=True)
class Conversations:
    timeout: float
    retries: int

    def predict(
        self, text: str, options: NoteOptions, timeout: float | None
    ) -> Conversation[Prediction]:
        note = Note(text, **options)
        _check(note)
        return self._call(methods.PREDICT, note, self._deadline(timeout))

    def predict_batch(
        self, notes: Sequence[Note | str], timeout: float | None
    ) -> Conversation[list[Prediction | NoteError]]:
        checked = CheckedBatch(notes, _check)
        results: list[Prediction | NoteError] = []
        for batch in _batches(checked.good):
            answer = yield from self._call(methods.PREDICT_BATCH, batch, self._deadline(timeout))
            results += answer.results
        return list(checked.results(results))

    def submit(
        self, text: str, options: ExplanationOptions, timeout: float | None
    ) -> Conversation[Explanation]:
        # With a key, a retry finds the job that the lost try made.
        fields = {**options, "idempotency_key": options.get("idempotency_key") or uuid.uuid4().hex}
        check_note(Note(text))
        request = _converted({"text": text, **fields}, ExplanationRequest)
        return self._call(methods.SUBMIT, request, self._deadline(timeout))

    def job(self, method: Method, id: str, timeout: float | None) -> Conversation[Any]:
        if not re.fullmatch(r"[\w-]{1,256}", id, re.ASCII):
            raise errors.NotFoundError("There is no such explanation.")
        return self._call(method, methods.JobId(id), self._deadline(timeout))

    def wait(self, id: str, timeout: float | None) -> Conversation[Explanation]:
        deadline = self._deadline(timeout)
        while True:
            job: Explanation = yield from self.job(methods.WAIT, id, deadline - time.monotonic())
            if job.state in FINAL_STATES:
                return job
            yield 0.05  # Near its deadline, a long poll answers at once.

    def explain(
        self, text: str, options: ExplanationOptions, timeout: float | None
    ) -> Conversation[Explanation]:
        deadline = self._deadline(timeout)
        job = yield from self.submit(text, options, timeout)
        job = yield from self.wait(job.id, deadline - time.monotonic())
        if job.error:
            raise error_of(job.error.code, job.error.message)
        if job.state == "cancelled":
            raise errors.ConflictError("The explanation was cancelled.")
        return job

    def model(self, timeout: float | None) -> Conversation[ModelInfo]:
        return self._call(methods.MODEL, methods.Nothing(), self._deadline(timeout))

    def patterns(self, filters: PatternFilters, timeout: float | None) -> Conversation[PatternPage]:
        query = _converted(filters, PatternQuery)
        return self._call(methods.PATTERNS, query, self._deadline(timeout))

    def codes(self, q: str, limit: int, timeout: float | None) -> Conversation[CodePage]:
        query = _converted({"q": q, "limit": limit}, CodeQuery)
        return self._call(methods.CODES, query, self._deadline(timeout))

    def _deadline(self, timeout: float | None) -> float:
        return time.monotonic() + (self.timeout if timeout is None else timeout)

    def _call(self, method: Method, request: msgspec.Struct, deadline: float) -> Conversation[Any]:
        tries = 0
        while (left := deadline - time.monotonic()) > 0:
            answer = yield Exchange(method, request, left)
            if not isinstance(answer, errors.DxlensError):
                return answer
            if tries and method is methods.DELETE and isinstance(answer, errors.NotFoundError):
                return methods.Nothing()  # The try whose answer was lost deleted it.
            pause = min(_FIRST_PAUSE * 2**tries, _LONGEST_PAUSE) * random.uniform(0.75, 1.25)
            if isinstance(answer, errors.OverloadedError):
                pause += 1
            tries += 1
            if not answer.retryable or tries > self.retries or time.monotonic() + pause >= deadline:
                raise answer
            yield pause
        raise errors.DeadlineError("The deadline passed before the answer came.")


def _check(note: Note) -> None:
    """A Struct checks no types when it is built, and protobuf would fail on a wrong one."""
    check_note(Note(note.text))
    _converted(msgspec.structs.asdict(note), Note)
    check_note(Note("-", note.id, note.top_k, note.setting))


def _converted(fields: Mapping[str, Any], kind: type[T]) -> T:
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        raise invalid(error, kind) from None


def _batches(notes: list[Note]) -> Iterator[methods.Batch]:
    batch: list[Note] = []
    characters = 0
    for note in notes:
        characters += len(note.text)
        if len(batch) == limits.MAX_BATCH_NOTES or characters > _BATCH_CHARACTERS:
            yield methods.Batch(batch)
            batch, characters = [], len(note.text)
        batch.append(note)
    if batch:
        yield methods.Batch(batch)
