"""Coding a stream of notes in batches, on several cores if it is long, and keeping its order."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from typing import NamedTuple

import msgspec

from dxlens.api.notes import Note
from dxlens.api.predictions import NoteError
from dxlens.coder import Coder, predict_each
from dxlens.errors import DxlensError, UnavailableError

Batch = list[Note | NoteError]

_BATCH_NOTES = 128
_BATCH_CHARACTERS = 1_300_000
# Fewer batches than this are done sooner than the workers would start.
_FEW_BATCHES = 4
_BATCHES_A_WORKER = 3

_worker_coder: Coder


class Answers(NamedTuple):
    """A batch's answers as JSON lines, with how many there are and how many are errors."""

    lines: bytes
    notes: int
    errors: int


class Batches:
    """Notes in batches. A file that breaks off ends them, and `raise_failure` then says why."""

    def __init__(self, notes: Iterable[Note | NoteError]) -> None:
        self._notes = notes
        self._failure: DxlensError | None = None

    def __iter__(self) -> Iterator[Batch]:
        batch: Batch = []
        characters = 0
        try:
            for note in self._notes:
                batch.append(note)
                characters += len(note.text) if isinstance(note, Note) else 0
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


def code_notes(coder: Coder, notes: Iterable[Note | NoteError], workers: int) -> Iterator[Answers]:
    """Only a few batches are held at a time, so memory does not grow with the input."""
    batches = Batches(notes)
    rest = iter(batches)
    first = list(islice(rest, _FEW_BATCHES))
    if workers == 1 or len(first) < _FEW_BATCHES:
        yield from (_answer(coder, batch) for batch in chain(first, rest))
    else:
        # The first batch loads the compiled kernels, which the workers then inherit.
        yield _answer(coder, first.pop(0))
        yield from _answer_in_workers(coder, chain(first, rest), workers)
    batches.raise_failure()


def _answer(coder: Coder, batch: Batch) -> Answers:
    encode, lines, errors = msgspec.json.Encoder().encode, [], 0
    for result in predict_each(coder, batch):
        lines.append(encode(result))
        errors += isinstance(result, NoteError)
    return Answers(b"\n".join([*lines, b""]), len(lines), errors)


def _answer_in_workers(coder: Coder, batches: Iterable[Batch], workers: int) -> Iterator[Answers]:
    # Forked workers share the loaded model. ONNX Runtime runs it without threads of its own.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, (coder,))
    pending: deque[Future[Answers]] = deque()
    try:
        for batch in batches:
            pending.append(pool.submit(_answer_in_worker, batch))
            if len(pending) >= workers * _BATCHES_A_WORKER:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        raise UnavailableError(
            "A worker process died, perhaps for lack of memory. Run again with fewer --workers."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(coder: Coder) -> None:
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
    return _answer(_worker_coder, batch)
