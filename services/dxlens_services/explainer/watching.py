"""Waiting for a job to change, whichever process changes it."""

import asyncio
from collections.abc import AsyncIterator

from dxlens.api.explanations import FINAL_STATES, Explanation
from dxlens.errors import UnavailableError
from dxlens_services.explainer.jobs import Jobs

POLL_SECONDS = 0.01


class Watchers:
    """One poll serves everyone who waits. Unlike a notification, it cannot be missed."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._waiting: dict[asyncio.Event, tuple[str, str | None]] = {}
        self._poller: asyncio.Task[None] | None = None

    async def watch(self, job_id: str, owner: str) -> AsyncIterator[Explanation]:
        """The job now and at each change of state, ending with a final one."""
        state = None
        while True:
            job, revision = await asyncio.to_thread(self._jobs.get, job_id, owner)
            if job.state != state:
                state = job.state
                yield job
            if state in FINAL_STATES:
                return
            await self._changed(job_id, revision)

    async def _changed(self, job_id: str, revision: str | None) -> None:
        changed = asyncio.Event()
        self._waiting[changed] = (job_id, revision)
        if self._poller is None or self._poller.done():
            self._poller = asyncio.create_task(self._poll())
        try:
            await changed.wait()
        finally:
            del self._waiting[changed]

    async def _poll(self) -> None:
        while waiting := dict(self._waiting):
            job_ids = [job_id for job_id, _ in waiting.values()]
            try:
                revisions = await asyncio.to_thread(self._jobs.store.revisions, job_ids)
            except UnavailableError:
                # The job outlives a restart of the store, so the wait does too.
                revisions = []
            for (changed, (_, seen)), revision in zip(waiting.items(), revisions, strict=False):
                if revision != seen:
                    changed.set()
            await asyncio.sleep(POLL_SECONDS)
