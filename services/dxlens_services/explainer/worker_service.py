"""A worker in a process of its own, for jobs that are kept in Redis."""

import asyncio
from collections.abc import Sequence

from dxlens.errors import SetupError
from dxlens_services.explainer.components import open_jobs
from dxlens_services.explainer.redis_store import check_redis
from dxlens_services.runtime.explain_extra import NEEDS_EXTRA, can_explain
from dxlens_services.runtime.grpc_server import GrpcService
from dxlens_services.runtime.placement import Placement
from dxlens_services.runtime.service import Service, bento


@bento
class WorkerService(Service):
    """It serves only probes and metrics, and is ready once its model has loaded."""

    role = "worker"

    @classmethod
    def preload(cls, placement: Placement) -> None:
        settings = placement.settings
        if not settings.redis:
            raise SetupError("A worker needs --redis. Without it, the explainer runs the jobs.")
        if not (settings.secret or settings.secret_file.exists()):
            raise SetupError(
                "Jobs in Redis are encrypted, so a worker needs the explainer's DXLENS_SECRET. An "
                "explainer that was given none keeps it in the file `secret` of its state folder."
            )
        check_redis(settings.redis)
        if not can_explain():
            raise SetupError(NEEDS_EXTRA)

    async def start(self) -> Sequence[GrpcService]:
        _, self._worker = open_jobs(self.settings, self.bundle)
        self._worker.start()
        return []

    async def ready(self) -> bool:
        return self._worker.loaded

    async def stop(self) -> None:
        await asyncio.to_thread(self._worker.stop, self.settings.drain)
