"""Runs jobs, one at a time: take the lease, keep it alive, explain, and store the result."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from dxlens.api.explanations import Explanation
from dxlens.errors import UnavailableError
from dxlens.explain.task import Task
from dxlens_services.explainer.encryption import WrongSecretError
from dxlens_services.explainer.jobs import LEASE_SECONDS, Jobs, Lease
from dxlens_services.explainer.queue import JobQueue

log = logging.getLogger(__name__)

# A try that takes longer has hung. Its process ends, and another takes its place.
LONGEST_TRY_SECONDS = 600
_STORE_RETRY_SECONDS = 0.2
_LOADING_NICENESS = 7

Explain = Callable[[Task], Explanation]


class Worker:
    """`load` gives the function that does the work. It may take as long as it likes."""

    def __init__(self, jobs: Jobs, queue: JobQueue, load: Callable[[], Explain]) -> None:
        self._jobs = jobs
        self._queue = queue
        self._load = load
        self._busy = threading.Lock()
        self._current: tuple[Lease, float] | None = None
        self._stopping = False
        self.loaded = False

    def start(self) -> None:
        for work in (self._keep_leases, self._consume):
            threading.Thread(target=_run_or_exit, args=[work], daemon=True).start()

    def stop(self, seconds: float) -> None:
        """Take no more jobs, and give the current one this long to finish."""
        self._stopping = True
        self._busy.acquire(timeout=seconds)

    def _consume(self) -> None:
        if sys.platform == "linux":
            # Importing torch takes seconds of CPU, just as the first predictions come in.
            os.nice(_LOADING_NICENESS)
        explain = self._load()
        if sys.platform == "linux":
            # A prediction preempts a SCHED_IDLE thread at once, but waits a tick for a nice one.
            # Only this thread is lowered, so leases are still renewed in time.
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
        self.loaded = True
        self._queue.consume(self._jobs.model_version, partial(self._run, explain))

    def _run(self, explain: Explain, job_id: str) -> None:
        # If the store is down, the job is still there afterwards, and the sweep enqueues it again.
        with self._busy, suppress(UnavailableError):
            if not self._stopping and (lease := self._lease(job_id)):
                self._current = (lease, time.monotonic() + LONGEST_TRY_SECONDS)
                try:
                    self._try(explain, lease)
                finally:
                    self._current = None

    def _lease(self, job_id: str) -> Lease | None:
        try:
            return self._jobs.lease(job_id)
        except WrongSecretError as error:
            log.error("A job cannot be read.", extra={"job": job_id, "cause": str(error)})
            return None

    def _try(self, explain: Explain, lease: Lease) -> None:
        try:
            result = explain(lease.task)
        except Exception:
            log.exception("A try at a job failed.", extra={"job": lease.job_id})
            self._jobs.give_up(lease)
            return
        # The work is done, and there can be no other until the store is back.
        while True:
            try:
                self._jobs.finish(lease, result)
                return
            except UnavailableError:
                time.sleep(_STORE_RETRY_SECONDS)

    def _keep_leases(self) -> None:
        while True:
            time.sleep(LEASE_SECONDS / 5)
            if current := self._current:
                lease, deadline = current
                if time.monotonic() > deadline:
                    raise TimeoutError
                with suppress(UnavailableError):
                    self._jobs.renew(lease)


def _run_or_exit(work: Callable[[], None]) -> None:
    """A process without its worker would look healthy and do nothing, so it ends with it."""
    try:
        work()
    except BaseException:
        log.exception("The worker cannot go on.")
    os._exit(1)
