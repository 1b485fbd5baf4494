"""Every change of a job's state, written once over any store.

queued -> running -> done or failed        A lapsed lease goes back to queued, twice at most.
queued or running -> cancelled             A final state never changes; it only expires.
"""

import secrets
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from dxlens.api.explanations import Explanation, JobState
from dxlens.api.predictions import Problem
from dxlens.errors import ConflictError, DxlensError, NotFoundError, UnavailableError
from dxlens.explain.task import Task
from dxlens_services.explainer import metrics
from dxlens_services.explainer.record import ForeignRecordError, JobRecord, digest
from dxlens_services.explainer.store import Store

MAX_TRIES = 3
LEASE_SECONDS = 5.0
# A queued job is enqueued again after as long as it has waited, within these bounds.
RESEND_SECONDS = (2.0, 30.0)
# How long a job waits for a worker, and how long if its model is no longer the one served.
PATIENCE_SECONDS = 900.0
OTHER_MODEL_PATIENCE_SECONDS = 60.0
SWEEP_LIMIT = 1000

# Tells the workers of a model version about a job. It may be lost or repeated.
Enqueue = Callable[[str, str], None]
# From the record (None if there is none) and the time, to the record to keep in its place.
Change = Callable[[JobRecord | None, float], JobRecord | None]


class Lease(NamedTuple):
    job_id: str
    token: str
    task: Task


class Jobs:
    """`model_version` is the one that this process serves."""

    def __init__(
        self, store: Store, enqueue: Enqueue, model_version: str, capacity: int, ttl: float
    ) -> None:
        self.store = store
        self._enqueue = enqueue
        self.model_version = model_version
        self._capacity = capacity
        self._ttl = ttl

    def submit(self, task: Task, owner: str, idempotency_key: str) -> Explanation:
        """The id follows from the owner and the key, so a retry finds the job that it made."""
        job_id = digest(owner, idempotency_key)

        def add(record: JobRecord | None, now: float) -> JobRecord:
            if record is None:
                answer, due = task.queued(job_id), now + RESEND_SECONDS[0]
                return JobRecord(answer, task, digest(owner), task.fingerprint, now, due, self._ttl)
            if record.fingerprint != task.fingerprint:
                raise ConflictError("That idempotency key was used for a different request.")
            return record

        return _owned(self._change(job_id, add), owner).answer

    def get(self, job_id: str, owner: str) -> tuple[Explanation, str | None]:
        """The job, and the revision to watch for its next change."""
        revision, record, _ = self._read(job_id)
        return _owned(record, owner).answer, revision

    def cancel(self, job_id: str, owner: str) -> Explanation:
        """A job that is already final stays as it is."""

        def cancel(record: JobRecord | None, now: float) -> JobRecord:
            record = _owned(record, owner)
            return record if record.is_final else _ended(record, now, "cancelled")

        return _owned(self._change(job_id, cancel), owner).answer

    def delete(self, job_id: str, owner: str) -> None:
        def delete(record: JobRecord | None, now: float) -> None:
            _owned(record, owner)

        self._change(job_id, delete)

    def lease(self, job_id: str) -> Lease | None:
        """Take a queued job of this model version. A repeated or stray message gets None."""
        token = secrets.token_hex(8)

        def take(record: JobRecord | None, now: float) -> JobRecord | None:
            if record is None or record.answer.state != "queued" or not self._serves(record):
                return record
            answer, due = replace(record.answer, state="running"), now + LEASE_SECONDS
            return replace(record, answer=answer, due=due, tries=record.tries + 1, lease=token)

        record = self._change(job_id, take)
        if record and record.task and record.lease == token:
            return Lease(job_id, token, record.task)
        return None

    def renew(self, lease: Lease) -> None:
        self._as_holder(lease, lambda record, now: replace(record, due=now + LEASE_SECONDS))

    def finish(self, lease: Lease, result: Explanation) -> None:
        answer = replace(result, id=lease.job_id)
        self._as_holder(lease, lambda held, now: _ended(replace(held, answer=answer), now, "done"))

    def give_up(self, lease: Lease) -> None:
        """End a try that went wrong, without waiting for the lease to lapse."""
        self._as_holder(lease, _after_failed_try)

    def sweep(self) -> None:
        """Take back lapsed leases, enqueue waiting jobs again, and delete expired ones."""
        now = self.store.now()
        # A record that we cannot read is deleted once no other replica looks after it.
        abandoned = set(self.store.due(now - PATIENCE_SECONDS, SWEEP_LIMIT))
        for job_id in self.store.due(now, SWEEP_LIMIT):
            try:
                self._change(job_id, self._when_due)
            except ForeignRecordError:
                if job_id in abandoned:
                    self.store.swap(job_id, self.store.revisions([job_id])[0], None, self._capacity)

    def enqueue_pending(self) -> None:
        """Refill a broker that starts empty."""
        for job_id in self.store.pending():
            self._enqueue(job_id, self.model_version)

    def _when_due(self, record: JobRecord | None, now: float) -> JobRecord | None:
        if record is None or record.due > now:
            return record
        if record.answer.state == "running":
            return _after_failed_try(record, now)
        waited = now - record.accepted
        if waited > (PATIENCE_SECONDS if self._serves(record) else OTHER_MODEL_PATIENCE_SECONDS):
            error = UnavailableError(
                f"No worker with model {record.answer.model_version} and this "
                "service's secret took the job. Submit it again, as a new job."
            )
            return _ended(record, now, "failed", error)
        shortest, longest = RESEND_SECONDS
        return replace(record, due=now + min(max(waited, shortest), longest))

    def _serves(self, record: JobRecord) -> bool:
        return record.answer.model_version == self.model_version

    def _as_holder(self, lease: Lease, change: Callable[[JobRecord, float], JobRecord]) -> None:
        """A worker whose job was cancelled, deleted or handed to another changes nothing."""

        def guarded(record: JobRecord | None, now: float) -> JobRecord | None:
            return change(record, now) if record and record.lease == lease.token else record

        self._change(lease.job_id, guarded)

    def _change(self, job_id: str, change: Change) -> JobRecord | None:
        """Read, decide and write, starting over if anyone else wrote in between."""
        while True:
            revision, before, now = self._read(job_id)
            after = change(before, now)
            if after is not None and after is before:
                return after
            if self.store.swap(
                job_id, revision, after.to_stored() if after else None, self._capacity
            ):
                break
        if after is not None:
            metrics.count_change(before, after, now)
            if after.answer.state == "queued":
                self._enqueue(job_id, after.answer.model_version)
        return after

    def _read(self, job_id: str) -> tuple[str | None, JobRecord | None, float]:
        now = self.store.now()
        stored = self.store.get(job_id)
        if stored is None:
            return None, None, now
        record = JobRecord.decode(stored[1])
        return stored[0], None if record.is_final and record.due <= now else record, now


def _owned(record: JobRecord | None, owner: str) -> JobRecord:
    """Another's job looks the same as one that never was."""
    if record is None or record.owner != digest(owner):
        raise NotFoundError("There is no such explanation job. It may have expired.")
    return record


def _after_failed_try(record: JobRecord, now: float) -> JobRecord:
    if record.tries >= MAX_TRIES:
        error = DxlensError(f"The job was tried {MAX_TRIES} times, and no worker finished it.")
        return _ended(record, now, "failed", error)
    answer = replace(record.answer, state="queued")
    return replace(record, answer=answer, due=now + RESEND_SECONDS[0], lease="")


def _ended(
    record: JobRecord, now: float, state: JobState, error: DxlensError | None = None
) -> JobRecord:
    answer = replace(record.answer, state=state, error=error and Problem.of(error))
    return replace(record, answer=answer, task=None, due=now + record.ttl, lease="")
