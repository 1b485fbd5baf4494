"""The gateway's side of explanation jobs. A job belongs to the caller that submitted it."""

import asyncio
import secrets
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

import msgspec

from dxlens.api.explanations import FINAL_STATES, Explanation
from dxlens.api.generated import explainer_pb2
from dxlens.api.generated.explainer_pb2 import Job, JobId, Submission
from dxlens.errors import UnavailableError
from dxlens.explain.task import Task
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.peer import Peer
from dxlens_services.runtime.settings import Settings

# A job outlives a restart of the explainer, so a wait for it does too, for this long.
_OUTAGE_SECONDS = 15
_RETRY_SECONDS = 0.1
_DECODER = msgspec.msgpack.Decoder(Explanation)


class ExplainerClient:
    def __init__(self, settings: Settings, address: str, version: str) -> None:
        descriptor = explainer_pb2.DESCRIPTOR.services_by_name["Explainer"]
        self._peer = Peer(settings, address, descriptor, version)
        self._starting_until = time.monotonic() + _OUTAGE_SECONDS

    async def submit(self, task: Task, idempotency_key: str, call: Call) -> Explanation:
        submission = Submission(
            task=msgspec.msgpack.encode(task),
            owner=call.principal.name,
            idempotency_key=idempotency_key or secrets.token_hex(16),
        )
        return _decoded(await self._call("Submit", submission, call))

    async def get(self, job_id: str, call: Call, wait: float = 0) -> Explanation:
        """The job as soon as it is over, or as it stands after `wait` seconds."""
        async with aclosing(self.watch(job_id, call)) as changes:
            job = await anext(changes)
            if wait:
                with suppress(TimeoutError):
                    async with asyncio.timeout(wait):
                        async for change in changes:
                            job = change
        return job

    async def watch(self, job_id: str, call: Call) -> AsyncGenerator[Explanation, None]:
        """The job now and at each change of state, ending with a final one."""
        request = _job_id(job_id, call)
        job = _decoded(await self._call("Get", request, call))
        yield job
        down_since = None
        while job.state not in FINAL_STATES:
            try:
                async for reply in self._peer.stream("Watch", request, call):
                    down_since = None
                    if (latest := _decoded(reply)).state != job.state:
                        job = latest
                        yield job
            except UnavailableError:
                down_since = down_since or time.monotonic()
                if time.monotonic() - down_since > _OUTAGE_SECONDS:
                    raise
                await asyncio.sleep(_RETRY_SECONDS)

    async def cancel(self, job_id: str, call: Call) -> Explanation:
        return _decoded(await self._call("Cancel", _job_id(job_id, call), call))

    async def delete(self, job_id: str, call: Call) -> None:
        await self._call("Delete", _job_id(job_id, call), call)

    async def close(self) -> None:
        await self._peer.close()

    async def _call(self, method: str, request: Submission | JobId, call: Call) -> Job:
        """A gateway is ready before the explainer that started with it, so first calls wait."""
        while time.monotonic() < self._starting_until and not await self._peer.ready():
            await asyncio.sleep(_RETRY_SECONDS)
        self._starting_until = 0
        return await self._peer.call(method, request, call)


def _job_id(job_id: str, call: Call) -> JobId:
    return JobId(id=job_id, owner=call.principal.name)


def _decoded(reply: Job) -> Explanation:
    return _DECODER.decode(reply.explanation)
