"""A batch of checked notes becomes its answers: the steps, then the rules, then the encoding."""

import asyncio
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

from dxlens.api.notes import Note
from dxlens.api.predictions import Prediction
from dxlens.coding.composer import Composer
from dxlens.models.scoring import Scored
from dxlens.nlp.reading import Reading
from dxlens_services.gateway.encoders import ENCODERS, Form
from dxlens_services.gateway.quality import Quality, Tally
from dxlens_services.gateway.steps import Steps
from dxlens_services.runtime import metrics
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.offloading import Runner, off_loop, on_loop

# Work is measured in characters. A note costs something however short, and so does each code.
_WORK_OF_NOTE = 4_000
_WORK_OF_CODE = 200
SMALL_NOTE = 48_000
BATCH = 256_000


def work_of(note: Note) -> int:
    return _WORK_OF_NOTE + len(note.text) + _WORK_OF_CODE * note.top_k


def runner_of(note: Note) -> Runner:
    return on_loop if work_of(note) <= SMALL_NOTE else off_loop


class Pipeline:
    def __init__(self, steps: Steps, composer: Composer, quality: Quality) -> None:
        self.steps = steps
        self._composer = composer
        self._quality = quality
        self._large_lanes = asyncio.Semaphore(steps.lanes)

    async def answer(
        self, notes: Sequence[Note], forms: Sequence[Form], call: Call, *, large: bool
    ) -> list[Any]:
        """Large work takes its turn, and runs off the loop."""
        run: Runner = off_loop if large else on_loop
        async with self._large_lanes if large else nullcontext():
            scored = await self.steps.score(notes, call, run)
            tallies, answers = await run(self._compose, notes, forms, scored)
        metrics.batch_notes("gateway").observe(len(notes))
        self._quality.observe(scored.readings, tallies)
        return answers

    async def study(self, note: Note, call: Call) -> tuple[Reading, Prediction]:
        """What an explanation starts from. It does not count as a suggestion."""
        run = runner_of(note)
        scored = await self.steps.score([note], call, run)
        prediction = await run(lambda: next(self._composer.compose([note], *scored)))
        return scored.readings[0], prediction

    def _compose(
        self, notes: Sequence[Note], forms: Sequence[Form], scored: Scored
    ) -> tuple[list[Tally], list[Any]]:
        tallies, answers = [], []
        for form, prediction in zip(forms, self._composer.compose(notes, *scored), strict=True):
            tallies.append(self._quality.tally(prediction))
            answers.append(ENCODERS[form](prediction))
        return tallies, answers
