"""What the gateway does, whatever the protocol. Each protocol converts, and calls this."""

import re
from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any

from dxlens.api.batches import CheckedBatch
from dxlens.api.claims import CheckedClaim, ClaimRequest, check_claim_request
from dxlens.api.codes import CodePage, CodeQuery
from dxlens.api.encounters import EncounterRequest, check_encounter, notes_of
from dxlens.api.explanations import Explanation, ExplanationRequest
from dxlens.api.knowledge import PatternPage, PatternQuery
from dxlens.api.model import ModelInfo
from dxlens.api.notes import Note, check_batch, check_note
from dxlens.api.predictions import NoteError
from dxlens.errors import PreconditionError
from dxlens_services.gateway.auth.authenticator import Authenticator
from dxlens_services.gateway.batcher import Batcher
from dxlens_services.gateway.components import Components
from dxlens_services.gateway.encoders import ENCODERS, Encoding
from dxlens_services.gateway.pipeline import Pipeline, work_of
from dxlens_services.gateway.quality import Quality
from dxlens_services.gateway.steps import LocalSteps, RemoteSteps, Steps, step_addresses
from dxlens_services.gateway.worker_pool import PoolWorker, serve_pool
from dxlens_services.runtime.admission import Admission
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.explainer_client import ExplainerClient
from dxlens_services.runtime.offloading import off_loop, runner_for
from dxlens_services.runtime.placement import Placement, component
from dxlens_services.runtime.trust import service_version

_JOB_ID = re.compile("[0-9a-f]{32}")


class Gateway:
    """Each method checks the caller's scope, and names its documents for the audit log."""

    def __init__(
        self,
        placement: Placement,
        admission: Admission,
        authenticator: Authenticator,
        is_ready: Callable[[], bool],
    ) -> None:
        self.settings, self.bundle = settings, bundle = placement.settings, placement.bundle
        version = service_version(bundle)
        self.authenticator = authenticator
        self.is_ready = is_ready
        self._components = component(Components)
        self._quality = Quality(self._components.model, self._components.prevalence)
        self.model_info = self._components.model
        self.code_label = self._quality.code_label
        self.steps: Steps = (
            RemoteSteps(settings, version) if step_addresses(settings) else LocalSteps()
        )
        self._pipeline = Pipeline(self.steps, self._components.composer, self._quality)
        others = [PoolWorker(each, self._pipeline.answer) for each in placement.other_pool_sockets]
        self._batcher = Batcher(self._pipeline, [other.answer for other in others], admission)
        self._pool_socket = placement.pool_socket
        self._admission = admission
        address = settings.explainer_address
        self._explainer = ExplainerClient(settings, address, version) if address else None

    async def start(self) -> None:
        if self._pool_socket:
            self._pool_server = await serve_pool(self._pool_socket, self._pipeline.answer)

    async def stop(self) -> None:
        if self._pool_socket:
            self._pool_server.close()
        self._batcher.stop()
        await self.steps.close()
        if self._explainer is not None:
            await self._explainer.close()

    async def predict(self, note: Note, call: Call, encoding: Encoding = "struct") -> Any:
        """A Prediction, or its bytes in another encoding."""
        call.documents.append(note.id)
        call.principal.require("predict")
        check_note(note)
        return await self._batcher.answer(note, encoding, call)

    async def predict_batch(
        self, notes: Sequence[Note | NoteError], call: Call, encoding: Encoding = "struct"
    ) -> list[Any]:
        """A Prediction or a NoteError for each note. Unreadable notes come in as NoteErrors."""
        call.principal.require("predict")
        check_batch(notes)
        batch = await runner_for(call.held_bytes)(CheckedBatch, notes)
        for note in batch.items:
            if isinstance(note, NoteError):
                call.failures[len(call.documents)] = note.error.code
            call.documents.append(note.id)
        results = batch.results(await self._batcher.answer_all(batch.good, encoding, call))
        return [
            ENCODERS[encoding](each) if isinstance(each, NoteError) else each for each in results
        ]

    async def predict_encounter(
        self, request: EncounterRequest, call: Call, encoding: Encoding = "struct"
    ) -> Any:
        """One Prediction for all the notes. The audit log gets the encounter's id, then theirs."""
        call.documents.append(request.id)
        call.principal.require("predict")
        await runner_for(call.held_bytes)(check_encounter, request)
        call.documents += [note.id for note in request.notes]
        notes = notes_of(request)
        self._admission.hold(call, sum(map(work_of, notes)))
        return await self._pipeline.answer_encounter(request, notes, encoding, call)

    async def check_claim(self, request: ClaimRequest, call: Call) -> CheckedClaim:
        call.documents.append(request.id)
        call.principal.require("predict")
        return await off_loop(self.checked_claim, request)

    def checked_claim(self, request: ClaimRequest) -> CheckedClaim:
        """`check_claim` within a call that has checked its own scope. Any thread may call it."""
        check_claim_request(request)
        return self._components.composer.check_claim(request)

    def model(self, call: Call) -> ModelInfo:
        call.principal.require("predict")
        return self._components.model

    async def patterns(self, query: PatternQuery, call: Call) -> PatternPage:
        call.principal.require("predict")
        if query.records:
            call.principal.require("records")
        return await off_loop(self._components.knowledge.query, query)

    async def codes(self, query: CodeQuery, call: Call) -> CodePage:
        call.principal.require("predict")
        return await off_loop(self._components.codes.query, query)

    async def explain(self, request: ExplanationRequest, call: Call) -> Explanation:
        call.documents.append(request.id)
        explainer = self._explainer_for(call)
        task = await self._pipeline.prepare_explanation(request, call)
        if request.encounter:
            call.documents += [request.encounter.id, *(note.id for note in request.encounter.notes)]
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
