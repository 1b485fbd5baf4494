"""Decides where notes are coded. Small ones are merged; large work goes off the loop in slices."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Coroutine, Iterator, Sequence
from typing import Any, NamedTuple

from dxlens.api.notes import Note
from dxlens.errors import DxlensError
from dxlens_services.gateway.encoders import Form
from dxlens_services.gateway.pipeline import BATCH, SMALL_NOTE, Pipeline, work_of
from dxlens_services.gateway.worker_pool import Sibling, Siblings
from dxlens_services.runtime.admission import Gate
from dxlens_services.runtime.calls import Call

# A backlog is taken in for this long between batches, so that an overload is refused promptly.
_BACKLOG_SECONDS = 0.05
# No caller turns around this quickly, so a call that comes sooner was waiting already.
_AT_ONCE_SECONDS = 0.0002
_TURNS_OF_A_CALL = 7
_PAUSE_A_NOTE, _LONGEST_PAUSE = 0.00001, 0.001
# The work that is coded between two looks at the siblings: eight notes of 10 KB.
_TURN = BATCH // 2
# Large work goes in slices of up to this. Each step's tables are then loaded into the cache once.
_SLICE = 4 * BATCH
# One batch runs while the next waits, so that no process stands idle between the two.
_BATCHES_A_PROCESS = 2


class _Waiting(NamedTuple):
    note: Note
    form: Form
    call: Call
    work: int
    answer: asyncio.Future[Any]


class Dispatcher:
    def __init__(self, pipeline: Pipeline, siblings: Siblings, gate: Gate) -> None:
        self._pipeline = pipeline
        self._siblings = siblings
        self._gate = gate
        self._loop = asyncio.get_running_loop()
        self._waiting: deque[_Waiting] = deque()
        self._arrived = asyncio.Event()
        self._loads, self._own = siblings.loads, siblings.own
        self._waiting_work = self._lent = 0
        self._behind = False
        self._free_since = 0.0
        self._tasks: set[asyncio.Task[None]] = set()
        self._fewest = pipeline.steps.fewest
        self._spare_lanes = pipeline.steps.lanes - 1
        self._spawn(self._merge())

    async def answer(self, note: Note, form: Form, call: Call) -> Any:
        work = work_of(note)
        if work > SMALL_NOTE:
            return (await self.answer_all([note], form, call))[0]
        call.seconds_left()
        answer = self._loop.create_future()
        self._waiting.append(_Waiting(note, form, call, work, answer))
        self._count_waiting(work)
        if call.transport == "grpc" and call.started - self._free_since < _AT_ONCE_SECONDS:
            self._behind = True
        self._arrived.set()
        if self._spare_lanes and len(self._waiting) > 2 * self._fewest:
            self._spare_lanes -= 1
            self._spawn(self._use_spare_lane(self._take(BATCH)))
        return await answer

    async def answer_all(self, notes: Sequence[Note], form: Form, call: Call) -> list[Any]:
        work = sum(map(work_of, notes))
        if work <= SMALL_NOTE:
            return [await self.answer(note, form, call) for note in notes]
        self._gate.hold(call, work)
        answers: list[Any] = [None] * len(notes)
        processes = 1 + len(self._siblings)
        # As many for each process, unless that makes them small.
        count = min(math.ceil(work / _SLICE / processes) * processes, math.ceil(work / BATCH))
        slices = _slices(notes, work / count)

        async def work_through() -> None:
            for part in slices:
                call.seconds_left()
                answers[part] = await self._answer_large(notes[part], form, call)

        lanes = min(_BATCHES_A_PROCESS * processes, count, len(notes))
        tasks = [self._loop.create_task(work_through()) for _ in range(lanes)]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
        return answers

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _answer_large(self, notes: Sequence[Note], form: Form, call: Call) -> list[Any]:
        forms = [form] * len(notes)
        sibling, load = self._siblings.lightest()
        lends = load < min(self._loads.of(self._own), _BATCHES_A_PROCESS * _SLICE)
        return await self._answer(notes, forms, call, sibling if lends else None, large=True)

    async def _answer(
        self,
        notes: Sequence[Note],
        forms: Sequence[Form],
        call: Call,
        sibling: Sibling | None,
        *,
        large: bool,
    ) -> list[Any]:
        work = sum(map(work_of, notes))
        if sibling:
            with self._loads.carrying(sibling.index, work):
                if answers := await sibling.answer(notes, forms, call, large=large):
                    return answers
        with self._loads.carrying(self._own, work):
            return await self._pipeline.answer(notes, forms, call, large=large)

    async def _merge(self) -> None:
        """Takes whatever has arrived. Batches grow with the load, and a lone note never waits."""
        while True:
            await self._arrived.wait()
            await self._take_in()
            self._behind = self._lent > 0 or len(self._waiting) > 1
            # While siblings help, a short turn leaves them notes and gets back to them soon.
            await self._settle(self._take(_TURN if self._lent else BATCH))
            self._free_since = time.monotonic()
            if self._waiting:
                await asyncio.sleep(0)
            else:
                self._arrived.clear()

    async def _take_in(self) -> None:
        until = time.monotonic() + _BACKLOG_SECONDS
        # More calls are coming, so the siblings must not take this process for idle.
        with self._loads.carrying(self._own, _TURN * self._behind):
            await self._share()
            while self._behind and time.monotonic() < until and await self._another_arrives():
                await self._share()

    async def _another_arrives(self) -> bool:
        """grpc.aio accepts one call in several turns of the loop, so a backlog hides inside it.

        Coding each note as it came would merge none, share none, and never see an overload.
        """
        opened = self._gate.opened
        for turn in range(2 * _TURNS_OF_A_CALL):
            if turn == _TURNS_OF_A_CALL:
                # Lets gRPC's own thread have this core, for a sliver of the work that waits.
                time.sleep(min(len(self._waiting) * _PAUSE_A_NOTE, _LONGEST_PAUSE))
            await asyncio.sleep(0)
            if self._gate.opened > opened:
                return True
        return False

    async def _share(self) -> None:
        """Give a share of what waits to each sibling that would otherwise run out of work."""
        while len(self._waiting) >= 2 * self._fewest:
            sibling, load = self._siblings.lightest()
            share = self._waiting_work * 3 // (2 * len(self._siblings) + 2) - load
            if not sibling or load > _TURN or share <= 2 * load:
                return
            self._lent += 1
            self._spawn(self._lend(sibling, self._take(share)))
            await asyncio.sleep(0)

    async def _lend(self, sibling: Sibling, batch: list[_Waiting]) -> None:
        await self._settle(batch, sibling)
        self._lent -= 1

    async def _use_spare_lane(self, batch: list[_Waiting]) -> None:
        await self._settle(batch)
        self._spare_lanes += 1

    def _count_waiting(self, work: int) -> None:
        self._waiting_work += work
        self._loads.add(self._own, work)

    def _take(self, most: float) -> list[_Waiting]:
        """The oldest notes, until their work reaches `most`."""
        batch: list[_Waiting] = []
        work = 0
        while self._waiting and work < min(most, BATCH):
            waiting = self._waiting.popleft()
            self._count_waiting(-waiting.work)
            if not waiting.answer.done():
                batch.append(waiting)
                work += waiting.work
        return batch

    async def _settle(self, batch: list[_Waiting], sibling: Sibling | None = None) -> None:
        if not batch:
            return
        notes, forms, calls, _, futures = zip(*batch, strict=True)
        call = calls[0] if len(calls) == 1 else _merged(calls)
        try:
            answers = await self._answer(notes, forms, call, sibling, large=False)
        except Exception as error:
            if len(batch) > 1 and not isinstance(error, DxlensError):
                # A note that breaks a step must not take its neighbours with it.
                for waiting in batch:
                    await self._settle([waiting])
            for future in futures:
                if not future.done():
                    future.set_exception(error)
            return
        for future, answer in zip(futures, answers, strict=True):
            if not future.done():
                future.set_result(answer)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = self._loop.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


def _merged(calls: Sequence[Call]) -> Call:
    merged = Call("merged", "", {}, max(call.deadline for call in calls) - time.monotonic())
    merged.id = ",".join(call.id for call in calls)
    return merged


def _slices(notes: Sequence[Note], size: float) -> Iterator[slice]:
    start = work = 0
    for end, note in enumerate(notes, 1):
        work += work_of(note)
        if work >= size or end == len(notes):
            yield slice(start, end)
            start, work = end, 0
