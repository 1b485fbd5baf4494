"""The explainer: accepts jobs, answers for them, and sees each through to a final state."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from typing import TypeVar

import msgspec

from dxlens.api.explanations import Explanation
from dxlens.api.generated import explainer_pb2
from dxlens.api.generated.explainer_pb2 import Job, JobDeleted, JobId, Submission
from dxlens.errors import PreconditionError
from dxlens.explain.task import Task
from dxlens_services.explainer import metrics
from dxlens_services.explainer.components import open_jobs
from dxlens_services.explainer.redis_store import check_redis
from dxlens_services.explainer.store import StoreDownError
from dxlens_services.explainer.watching import Watchers
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.explain_extra import NEEDS_EXTRA, can_explain
from dxlens_services.runtime.grpc_server import GrpcService, Rpc
from dxlens_services.runtime.placement import Placement
from dxlens_services.runtime.service import Service, bento

log = logging.getLogger(__name__)

SWEEP_SECONDS = 0.5
_PROBE_SECONDS = 0.05

T = TypeVar("T")


@bento
class ExplainerService(Service):
    """Without Redis it also hosts the worker. With Redis it never imports torch."""

    role = "explainer"

    @classmethod
    def preload(cls, placement: Placement) -> None:
        if placement.settings.redis:
            check_redis(placement.settings.redis)

    async def start(self) -> Sequence[GrpcService]:
        self._jobs, self._worker = open_jobs(self.settings, self.bundle)
        self._watchers = Watchers(self._jobs)
        self._outage = ""
        self._not_durable: str | None = None
        self._has_workers = bool(self.settings.redis) or can_explain()
        if not self._has_workers:
            log.warning(NEEDS_EXTRA)
        elif not self.settings.redis:
            with suppress(StoreDownError):
                self._jobs.enqueue_pending()
            self._worker.start()
        metrics.CAPACITY.labels(self.role).set(self.settings.job_capacity)
        self._sweeping = asyncio.create_task(self._sweep_for_ever())
        methods = {
            "Submit": Rpc(self._submit),
            "Get": Rpc(self._get),
            "Watch": Rpc(self._watch),
            "Cancel": Rpc(self._cancel),
            "Delete": Rpc(self._delete),
        }
        return [GrpcService(explainer_pb2.DESCRIPTOR.services_by_name["Explainer"], methods)]

    async def stop(self) -> None:
        self._sweeping.cancel()
        await asyncio.to_thread(self._worker.stop, self.settings.drain)

    async def _submit(self, request: Submission, call: Call) -> Job:
        if not self._has_workers:
            raise PreconditionError(NEEDS_EXTRA)
        if reason := await self._ask(self._jobs.store.why_not_durable):
            raise PreconditionError(f"No explanation jobs are accepted, because {reason}")
        task = msgspec.msgpack.decode(request.task, type=Task)
        return _reply(
            await self._ask(self._jobs.submit, task, request.owner, request.idempotency_key)
        )

    async def _get(self, request: JobId, call: Call) -> Job:
        job, _ = await self._ask(self._jobs.get, request.id, request.owner)
        return _reply(job)

    async def _watch(self, request: JobId, call: Call) -> AsyncIterator[Job]:
        async for job in self._watchers.watch(request.id, request.owner):
            yield _reply(job)

    async def _cancel(self, request: JobId, call: Call) -> Job:
        return _reply(await self._ask(self._jobs.cancel, request.id, request.owner))

    async def _delete(self, request: JobId, call: Call) -> JobDeleted:
        await self._ask(self._jobs.delete, request.id, request.owner)
        return JobDeleted()

    async def _ask(self, work: Callable[..., T], *arguments: object) -> T:
        """Once the store is down, only the sweep waits on it, and callers are refused at once."""
        if self._outage:
            raise StoreDownError(self._outage)
        try:
            return await asyncio.to_thread(work, *arguments)
        except StoreDownError as error:
            self._note_outage(error)
            raise

    def _note_outage(self, error: StoreDownError) -> None:
        if error.cause != self._outage:
            log.warning("The job store is down.", extra={"cause": error.cause})
        self._outage = error.cause

    async def _sweep_for_ever(self) -> None:
        while True:
            try:
                await asyncio.to_thread(self._sweep)
                self._outage = ""
            except StoreDownError as error:
                self._note_outage(error)
            except Exception:
                log.exception("A sweep failed.")
            metrics.STORE_UP.labels(self.role).set(not (self._outage or self._not_durable))
            await asyncio.sleep(_PROBE_SECONDS if self._outage else SWEEP_SECONDS)

    def _sweep(self) -> None:
        reason = self._jobs.store.why_not_durable()
        if reason and reason != self._not_durable:
            log.error("No explanation jobs are accepted.", extra={"cause": reason})
        self._not_durable = reason
        self._jobs.sweep()
        metrics.show_backlog(self._jobs.store.pending().values(), self._jobs.store.now())


def _reply(job: Explanation) -> Job:
    return Job(explanation=msgspec.msgpack.encode(job))
