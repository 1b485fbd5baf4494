"""The explainer: accepts jobs, answers for them, and sees each through to a final state."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence

import msgspec

from dxlens.api.explanations import Explanation
from dxlens.errors import PreconditionError, UnavailableError
from dxlens.explain.task import Task
from dxlens.internal import explainer_pb2
from dxlens.internal.explainer_pb2 import Job, JobDeleted, JobId, Submission
from dxlens_services.explainer import metrics
from dxlens_services.explainer.parts import NEEDS_EXTRA, can_explain, open_jobs
from dxlens_services.explainer.redis_store import RedisStore
from dxlens_services.explainer.watching import Watchers
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.grpc_server import GrpcService, Rpc
from dxlens_services.runtime.placement import Placement
from dxlens_services.runtime.service import Service, bento

log = logging.getLogger(__name__)

SWEEP_SECONDS = 0.5


@bento
class ExplainerService(Service):
    """Without Redis it also hosts the worker. With Redis it never imports torch."""

    role = "explainer"

    @classmethod
    def preload(cls, placement: Placement) -> None:
        if placement.settings.redis:
            RedisStore(placement.settings.redis).close()

    async def start(self) -> Sequence[GrpcService]:
        self._jobs, self._worker = open_jobs(self.settings, self.bundle)
        self._watchers = Watchers(self._jobs)
        self._has_workers = bool(self.settings.redis) or can_explain()
        if not self._has_workers:
            log.warning(NEEDS_EXTRA)
        elif not self.settings.redis:
            self._jobs.ring_pending()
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
        task = msgspec.msgpack.decode(request.task, type=Task)
        return _reply(
            await asyncio.to_thread(self._jobs.submit, task, request.owner, request.idempotency_key)
        )

    async def _get(self, request: JobId, call: Call) -> Job:
        job, _ = await asyncio.to_thread(self._jobs.get, request.id, request.owner)
        return _reply(job)

    async def _watch(self, request: JobId, call: Call) -> AsyncIterator[Job]:
        async for job in self._watchers.watch(request.id, request.owner):
            yield _reply(job)

    async def _cancel(self, request: JobId, call: Call) -> Job:
        return _reply(await asyncio.to_thread(self._jobs.cancel, request.id, request.owner))

    async def _delete(self, request: JobId, call: Call) -> JobDeleted:
        await asyncio.to_thread(self._jobs.delete, request.id, request.owner)
        return JobDeleted()

    async def _sweep_for_ever(self) -> None:
        was_up = True
        while True:
            try:
                await asyncio.to_thread(self._sweep)
                was_up = True
            except UnavailableError as error:
                if was_up:
                    log.warning("The job store is down.", extra={"cause": str(error)})
                was_up = False
            except Exception:
                log.exception("A sweep failed.")
            metrics.STORE_UP.labels(self.role).set(was_up)
            await asyncio.sleep(SWEEP_SECONDS)

    def _sweep(self) -> None:
        self._jobs.sweep()
        metrics.show_backlog(self._jobs.store.pending().values(), self._jobs.store.now())


def _reply(job: Explanation) -> Job:
    return Job(explanation=msgspec.msgpack.encode(job))
