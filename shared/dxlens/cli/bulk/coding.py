"""Coding a stream of cases in batches, on several cores if it is long, and keeping its order."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

import msgspec

from dxlens.api.predictions import NoteError, Prediction
from dxlens.coder import Coder
from dxlens.documents.reader_process import ReaderProcess
from dxlens.errors import DxlensError, UnavailableError
from dxlens.io.cases import Case
from dxlens.io.flat import FlatRow, flat_rows, row_of_no_code
from dxlens.tabular.answers import CodingOptions, answer_cases, encodable

Batch = list[Case]

_BATCH_NOTES = 128
_BATCH_CHARACTERS = 200_000
# Reading a PDF or a DOCX takes about as long as coding this much text.
_DOCUMENT_CHARACTERS = 10_000
# Fewer batches than this are done sooner than the workers would start.
_MIN_BATCHES_FOR_WORKERS = 4
_QUEUED_BATCHES_PER_WORKER = 3


class Answers(NamedTuple):
    """A batch's answers, as JSON lines or else as a table's rows, and how many are errors."""

    lines: bytes
    rows: list[FlatRow]
    cases: int
    errors: int


@dataclass
class BatchCoder:
    """`keep`: the columns to pass through to a table's rows, or None for JSON lines."""

    coder: Coder
    options: CodingOptions
    keep: Sequence[str] | None = None
    documents: ReaderProcess = field(default_factory=ReaderProcess)

    def answer(self, batch: Batch) -> Answers:
        answers = answer_cases(self.coder, batch, self.options, self.documents)
        results = [result for _, result in answers]
        errors = sum(isinstance(result, NoteError) for result in results)
        if self.keep is None:
            return Answers(msgspec.json.Encoder().encode_lines(results), [], len(batch), errors)
        rows = []
        for case, result in zip(batch, results, strict=True):
            start = result.id, *(_kept_cell(case, column) for column in self.keep)
            found = flat_rows(result)
            if not found and isinstance(result, Prediction):
                found = [row_of_no_code(result)]
            rows += [start + row for row in found]
        return Answers(b"", rows, len(batch), errors)


def _kept_cell(case: Case, column: str) -> str:
    """The rows of an encounter may differ, and then each value is listed."""
    cells = dict.fromkeys(row.cells.get(column, "") for row in case.rows)
    return encodable("; ".join(filter(None, cells)))


_worker_coder: BatchCoder


class Batches:
    """Cases in batches. A file that breaks off ends them, and `raise_failure` then says why."""

    def __init__(self, cases: Iterable[Case]) -> None:
        self._cases = cases
        self._failure: DxlensError | None = None

    def __iter__(self) -> Iterator[Batch]:
        batch: Batch = []
        characters = 0
        try:
            for case in self._cases:
                batch.append(case)
                characters += _size_of(case)
                if len(batch) == _BATCH_NOTES or characters >= _BATCH_CHARACTERS:
                    yield batch
                    batch, characters = [], 0
        except DxlensError as error:
            self._failure = error
        if batch:
            yield batch

    def raise_failure(self) -> None:
        if self._failure:
            raise self._failure


def _size_of(case: Case) -> int:
    if case.document:
        data, content_type = case.document
        return len(data) + (0 if content_type.startswith("text/plain") else _DOCUMENT_CHARACTERS)
    notes = case.fields.get("notes", [case.fields])
    return sum(len(text) for note in notes if isinstance(text := note.get("text"), str))


def code_cases(coder: BatchCoder, cases: Iterable[Case], workers: int) -> Iterator[Answers]:
    """Only a few batches are held at a time, so memory does not grow with the input."""
    batches = Batches(cases)
    rest = iter(batches)
    first = list(islice(rest, _MIN_BATCHES_FOR_WORKERS))
    if workers == 1 or len(first) < _MIN_BATCHES_FOR_WORKERS:
        yield from map(coder.answer, chain(first, rest))
    else:
        # The first batch loads the compiled kernels, which the workers then inherit.
        yield coder.answer(first.pop(0))
        yield from _answer_in_workers(coder, chain(first, rest), workers)
    batches.raise_failure()


def _answer_in_workers(
    coder: BatchCoder, batches: Iterable[Batch], workers: int
) -> Iterator[Answers]:
    # Forked workers share the loaded model. ONNX Runtime runs it without threads of its own.
    pool = ProcessPoolExecutor(
        workers, multiprocessing.get_context("fork"), _start_worker, (coder,)
    )
    pending: deque[Future[Answers]] = deque()
    try:
        for batch in batches:
            pending.append(pool.submit(_answer_in_worker, batch))
            if len(pending) >= workers * _QUEUED_BATCHES_PER_WORKER:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        raise UnavailableError(
            "A worker process died, perhaps for lack of memory. Run again with fewer --workers."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(coder: BatchCoder) -> None:
    global _worker_coder
    _worker_coder = coder
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A pool's workers would wait for ever after their parent was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _answer_in_worker(batch: Batch) -> Answers:
    return _worker_coder.answer(batch)
