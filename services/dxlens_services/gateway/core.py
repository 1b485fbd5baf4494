"""What the gateway does, whatever the protocol. The edges convert and delegate to it."""

import re
from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any

from dxlens.api.batches import CheckedBatch
from dxlens.api.codes import CodePage, CodeQuery
from dxlens.api.explanations import Explanation, ExplanationRequest
from dxlens.api.knowledge import PatternPage, PatternQuery
from dxlens.api.model import ModelInfo
from dxlens.api.notes import Note, check_batch, check_note
from dxlens.api.predictions import NoteError
from dxlens.errors import PreconditionError
from dxlens.explain.task import note_of
from dxlens_services.gateway.auth.authenticator import Authenticator
from dxlens_services.gateway.batcher import Dispatcher
from dxlens_services.gateway.components import Parts
from dxlens_services.gateway.encoders import ENCODERS, Form
from dxlens_services.gateway.pipeline import Pipeline
from dxlens_services.gateway.quality import Quality
from dxlens_services.gateway.steps import LocalSteps, RemoteSteps, Steps, step_addresses
from dxlens_services.gateway.worker_pool import Siblings
from dxlens_services.runtime.admission import Gate
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.explainer_client import ExplainerClient
from dxlens_services.runtime.offloading import off_loop, runner_for
from dxlens_services.runtime.placement import Placement, part

_JOB_ID = re.compile("[0-9a-f]{32}")


class Gateway:
    """Each method checks the caller's scope, and names its documents for the audit log."""

    def __init__(
        self,
        placement: Placement,
        gate: Gate,
        authenticator: Authenticator,
        is_ready: Callable[[], bool],
    ) -> None:
        self.settings, self.bundle = settings, bundle = placement.settings, placement.bundle
        self.authenticator = authenticator
        self.is_ready = is_ready
        self._parts = part(Parts)
        self._quality = Quality(self._parts.model, self._parts.prevalence)
        self.code_label = self._quality.code_label
        self.steps: Steps = (
            RemoteSteps(settings, bundle.version) if step_addresses(settings) else LocalSteps()
        )
        self._pipeline = Pipeline(self.steps, self._parts.composer, self._quality)
        self._siblings = Siblings(placement.family, self._pipeline)
        self._dispatcher = Dispatcher(self._pipeline, self._siblings, gate)
        address = settings.explainer_address
        self._explainer = ExplainerClient(settings, address, bundle.version) if address else None

    async def start(self) -> None:
        await self._siblings.start()

    async def stop(self) -> None:
        self._siblings.stop()
        self._dispatcher.stop()
        self._quality.flush()
        await self.steps.close()
        if self._explainer is not None:
            await self._explainer.close()

    async def predict(self, note: Note, call: Call, form: Form = "struct") -> Any:
        """A Prediction, or its bytes in another form."""
        call.documents.append(note.id)
        call.principal.require("predict")
        check_note(note)
        return await self._dispatcher.answer(note, form, call)

    async def predict_batch(
        self, notes: Sequence[Note | NoteError], call: Call, form: Form = "struct"
    ) -> list[Any]:
        """A Prediction or a NoteError for each note. An edge passes one that it could not read."""
        call.principal.require("predict")
        check_batch(notes)
        batch = await runner_for(call.held_bytes)(CheckedBatch, notes)
        for note in batch.items:
            if isinstance(note, NoteError):
                call.failures[len(call.documents)] = note.error.code
            call.documents.append(note.id)
        results = batch.results(await self._dispatcher.answer_all(batch.good, form, call))
        return [ENCODERS[form](each) if isinstance(each, NoteError) else each for each in results]

    def model(self, call: Call) -> ModelInfo:
        call.principal.require("predict")
        return self._parts.model

    async def patterns(self, query: PatternQuery, call: Call) -> PatternPage:
        call.principal.require("predict")
        if query.records:
            call.principal.require("records")
        return await off_loop(self._parts.knowledge.query, query)

    async def codes(self, query: CodeQuery, call: Call) -> CodePage:
        call.principal.require("predict")
        return await off_loop(self._parts.codes.query, query)

    async def explain(self, request: ExplanationRequest, call: Call) -> Explanation:
        call.documents.append(request.id)
        explainer = self._explainer_for(call)
        reading, prediction = await self._pipeline.study(note_of(request), call)
        task = self._parts.tasks.make(request, reading, prediction)
        job = await explainer.submit(task, request.idempotency_key, call)
        call.documents.append(job.id)
        return job

    async def explanation(self, job_id: str, wait: float, call: Call) -> Explanation:
        return await self._jobs(job_id, call).get(job_id, call, wait)

    def watch_explanation(self, job_id: str, call: Call) -> AsyncIterator[Explanation]:
        return self._jobs(job_id, call).watch(job_id, call)

    async def cancel_explanation(self, job_id: str, call: Call) -> Explanation:
        return await self._jobs(job_id, call).cancel(job_id, call)

    async def delete_explanation(self, job_id: str, call: Call) -> None:
        await self._jobs(job_id, call).delete(job_id, call)

    def _jobs(self, job_id: str, call: Call) -> ExplainerClient:
        # Anything else in that place could be a piece of a note, which the audit log must not get.
        call.documents.append(job_id if _JOB_ID.fullmatch(job_id) else "")
        return self._explainer_for(call)

    def _explainer_for(self, call: Call) -> ExplainerClient:
        call.principal.require("explain")
        if self._explainer is None:
            raise PreconditionError("This gateway has no explainer. Set --explainer-address.")
        return self._explainer
