"""Turns checked notes into answers: the three steps, then the coding rules, then the encoding."""

import asyncio
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any, Protocol

from dxlens.api.encounters import EncounterRequest
from dxlens.api.explanations import ExplanationRequest
from dxlens.api.notes import Note
from dxlens.coding.composer import Composer
from dxlens.explain.preparation import Preparation
from dxlens.explain.task import Task
from dxlens.models.scoring import Scored
from dxlens_services.gateway.encoders import ENCODERS, Encoding
from dxlens_services.gateway.quality import Quality, Suggestions
from dxlens_services.gateway.steps import Steps
from dxlens_services.runtime import metrics
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.offloading import Runner, off_loop, on_loop

# Work is measured in characters. A note costs something however short, and so does each code.
_WORK_OF_NOTE = 4_000
_WORK_OF_CODE = 200
# Up to this much runs on the event loop.
SMALL_WORK = 48_000


def work_of(note: Note) -> int:
    return _WORK_OF_NOTE + len(note.text) + _WORK_OF_CODE * note.top_k


class AnswerBatch(Protocol):
    """`Pipeline.answer`, in this process or in another."""

    async def __call__(
        self, notes: Sequence[Note], encodings: Sequence[Encoding], call: Call, *, large: bool
    ) -> list[Any]: ...


class Pipeline:
    def __init__(self, steps: Steps, composer: Composer, quality: Quality) -> None:
        self.steps = steps
        self._composer = composer
        self._quality = quality
        self._large_slots = asyncio.Semaphore(steps.concurrency)

    async def answer(
        self, notes: Sequence[Note], encodings: Sequence[Encoding], call: Call, *, large: bool
    ) -> list[Any]:
        """Large work waits for other large work, and runs off the event loop."""
        run: Runner = off_loop if large else on_loop
        async with self._large_slots if large else nullcontext():
            scored = await self.steps.score(notes, call, run)
            suggestions, answers = await run(self._compose, notes, encodings, scored)
        metrics.batch_notes("gateway").observe(len(notes))
        self._quality.observe(scored.readings, suggestions)
        return answers

    async def answer_encounter(
        self, request: EncounterRequest, notes: Sequence[Note], encoding: Encoding, call: Call
    ) -> Any:
        def compose(scored: Scored) -> tuple[Suggestions, Any]:
            prediction = self._composer.compose_encounter(request, *scored)
            return self._quality.suggestions_of(prediction), ENCODERS[encoding](prediction)

        large = sum(map(work_of, notes)) > SMALL_WORK
        run: Runner = off_loop if large else on_loop
        async with self._large_slots if large else nullcontext():
            scored = await self.steps.score(notes, call, run)
            suggestions, answer = await run(compose, scored)
        metrics.batch_notes("gateway").observe(len(notes))
        self._quality.observe(scored.readings, [suggestions])
        return answer

    async def prepare_explanation(self, request: ExplanationRequest, call: Call) -> Task:
        """Predict, and search for the counterfactual. The metrics count none of these codes."""
        preparation = await off_loop(Preparation, self._composer, request)
        while preparation.task is None:
            large = sum(map(work_of, preparation.notes)) > SMALL_WORK
            async with self._large_slots if large else nullcontext():
                scored = await self.steps.score(preparation.notes, call, off_loop)
                await off_loop(preparation.advance, scored)
        return preparation.task

    def _compose(
        self, notes: Sequence[Note], encodings: Sequence[Encoding], scored: Scored
    ) -> tuple[list[Suggestions], list[Any]]:
        suggestions, answers = [], []
        predictions = self._composer.compose(notes, *scored)
        for encoding, prediction in zip(encodings, predictions, strict=True):
            suggestions.append(self._quality.suggestions_of(prediction))
            answers.append(ENCODERS[encoding](prediction))
        return suggestions, answers
