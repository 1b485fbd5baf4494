"""Merges small notes into batches, slices large requests, and spreads both over the cores."""

import asyncio
import math
import random
import time
from collections import deque
from collections.abc import Coroutine, Iterator, Sequence
from typing import Any, NamedTuple

from dxlens.api.notes import Note
from dxlens.errors import DxlensError
from dxlens_services.gateway.encoders import Encoding
from dxlens_services.gateway.pipeline import SMALL_WORK, AnswerBatch, Pipeline, work_of
from dxlens_services.runtime.admission import Admission
from dxlens_services.runtime.calls import Call

# In units of `work_of`. A batch is about 8 notes of 10 KB.
_BATCH_WORK = 128_000
_SLICE_WORK = 4 * _BATCH_WORK
_ARRIVAL_GAP_SECONDS = 0.001
_LONGEST_DELAY_SECONDS = 0.02
_GRPC_MEMORY_SECONDS = 5
_MOST_LONE_CALLS = 15


class _QueuedNote(NamedTuple):
    note: Note
    encoding: Encoding
    call: Call
    answer: asyncio.Future[Any]


class Batcher:
    """`others` answer a batch in the gateway's other processes."""

    def __init__(
        self, pipeline: Pipeline, others: Sequence[AnswerBatch], admission: Admission
    ) -> None:
        self._pipeline = pipeline
        self._others = others
        self._admission = admission
        # A process that waits for remote steps has time for a second batch of its own.
        self._idle = deque([*others, *[pipeline.answer] * (pipeline.steps.concurrency - 1)])
        self._queue: deque[_QueuedNote] = deque()
        self._arrived = asyncio.Event()
        self._grpc_in_use_until = 0.0
        self._lone_calls = 0
        self._tasks: set[asyncio.Task[None]] = set()
        self._spawn(self._run_batches())

    async def answer(self, note: Note, encoding: Encoding, call: Call) -> Any:
        if work_of(note) > SMALL_WORK:
            return (await self.answer_all([note], encoding, call))[0]
        call.seconds_left()
        if call.transport == "grpc":
            self._grpc_in_use_until = call.started + _GRPC_MEMORY_SECONDS
        answer = asyncio.get_running_loop().create_future()
        self._queue.append(_QueuedNote(note, encoding, call, answer))
        self._arrived.set()
        return await answer

    async def answer_all(self, notes: Sequence[Note], encoding: Encoding, call: Call) -> list[Any]:
        work = sum(map(work_of, notes))
        if work <= SMALL_WORK:
            return await asyncio.gather(*(self.answer(note, encoding, call) for note in notes))
        self._admission.hold(call, work)
        processes = [self._pipeline.answer, *random.sample(self._others, len(self._others))]
        slices = _slices(notes, min(max(work / len(processes), _BATCH_WORK), _SLICE_WORK))
        answers: list[Any] = [None] * len(notes)

        async def take_slices(answer: AnswerBatch) -> None:
            for part in slices:
                call.seconds_left()
                encodings = [encoding] * len(notes[part])
                answers[part] = await answer(notes[part], encodings, call, large=True)

        tasks = [asyncio.create_task(take_slices(process)) for process in processes]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
        return answers

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _run_batches(self) -> None:
        while True:
            await self._arrived.wait()
            await self._wait_for_arrivals()
            worthwhile = len(self._queue) // self._pipeline.steps.min_batch
            shares = max(1, min(worthwhile, 1 + len(self._idle)))
            size = math.ceil(len(self._queue) / shares)
            for _ in range(shares - 1):
                self._spawn(self._delegate(self._take(size), self._idle.popleft()))
            if shares > 1:
                # Those batches must be on their way before this one occupies the event loop.
                await asyncio.sleep(0)
            await self._answer_batch(self._take(size), self._pipeline.answer)
            if self._queue:
                await asyncio.sleep(0)
            else:
                self._arrived.clear()

    async def _wait_for_arrivals(self) -> None:
        """gRPC hands over waiting calls one by one, so wait while they keep coming.

        Otherwise none would be merged, HTTP calls would crowd them out, and an overload would stay
        unseen in gRPC's own queue. A load that is all HTTP is not delayed.
        """
        if time.monotonic() >= self._grpc_in_use_until:
            return
        admission = self._admission
        # On a busy core each call can end before the next is handed over, and so seem to be alone.
        if admission.open_calls <= 1 and self._lone_calls < _MOST_LONE_CALLS:
            self._lone_calls += 1
            return
        until, seen = time.monotonic() + _LONGEST_DELAY_SECONDS, 0
        while admission.calls_opened > seen and time.monotonic() < until:
            seen = admission.calls_opened
            await asyncio.sleep(_ARRIVAL_GAP_SECONDS)
        self._lone_calls = _MOST_LONE_CALLS if admission.open_calls > 1 else 0

    def _take(self, most_notes: int) -> list[_QueuedNote]:
        """The oldest notes whose callers still wait."""
        batch: list[_QueuedNote] = []
        work = 0
        while self._queue and len(batch) < most_notes and work < _BATCH_WORK:
            queued = self._queue.popleft()
            if not queued.answer.done():
                batch.append(queued)
                work += work_of(queued.note)
        return batch

    async def _delegate(self, batch: list[_QueuedNote], answer: AnswerBatch) -> None:
        await self._answer_batch(batch, answer)
        self._idle.append(answer)

    async def _answer_batch(self, batch: list[_QueuedNote], answer: AnswerBatch) -> None:
        if not batch:
            return
        notes, encodings, calls, futures = zip(*batch, strict=True)
        call = calls[0] if len(calls) == 1 else _merged(calls)
        try:
            answers = await answer(notes, encodings, call, large=False)
        except Exception as error:
            if len(batch) > 1 and not (isinstance(error, DxlensError) and error.retryable):
                # One note may be the cause, and it must not take the others with it.
                for queued in batch:
                    await self._answer_batch([queued], self._pipeline.answer)
            for future in futures:
                if not future.done():
                    future.set_exception(error)
            return
        for future, result in zip(futures, answers, strict=True):
            if not future.done():
                future.set_result(result)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


def _merged(calls: Sequence[Call]) -> Call:
    merged = Call("merged", "", {}, max(call.deadline for call in calls) - time.monotonic())
    merged.id = ",".join(call.id for call in calls)
    return merged


def _slices(notes: Sequence[Note], work_each: float) -> Iterator[slice]:
    start = work = 0
    for end, note in enumerate(notes, 1):
        work += work_of(note)
        if work >= work_each or end == len(notes):
            yield slice(start, end)
            start, work = end, 0
