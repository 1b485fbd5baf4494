"""Stand-ins for a task, its result and the model, which the job machinery never looks inside."""

import logging
import os
import signal
import sys
import time

import msgspec
from msgspec.structs import replace

from dxlens.explain.task import Task
from dxlens_services.explainer import jobs, worker
from dxlens_services.explainer.queue import JobQueue
from dxlens_services.explainer.redis_store import RedisStore
from dxlens_services.runtime.logs import log_as

VERSION = "3f9c0a1e"
SECRET = "the-secret-of-the-stand-ins"
LEASE_SECONDS = 0.8


def a_task(**changes):
    reading = {"ids": b"ids", "values": b"values", "mentions": b"packed offsets"}
    fields = {
        "model_version": VERSION,
        "demo": False,
        "code": "I10",
        "title": "Title",
        "label": 0,
        "setting": "inpatient",
        "all_mentions": False,
        "options": {},
        "reading": reading,
        "fingerprint": "print",
    }
    return replace(msgspec.convert(fields, Task), **changes)


def result_of(task, summary="A result."):
    return replace(task.queued(""), state="done", summary=summary)


def _load():
    time.sleep(float(sys.argv[2]))
    return _explain


def _explain(task):
    print(task.code, flush=True)
    if task.code == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    if task.code == "raise":
        raise ValueError("It quotes a diagnosis.")
    if task.code == "hang":
        signal.pause()
    if task.code == "slow":
        time.sleep(3 * LEASE_SECONDS)
    return result_of(task, f"{os.getpid()} {os.sched_getscheduler(0)}")


if __name__ == "__main__":
    # A real worker around that stand-in for the model: REDIS_URL LOAD_SECONDS LONGEST_TRY.
    log_as("worker", "debug")
    logging.getLogger("celery").setLevel(logging.DEBUG)
    jobs.LEASE_SECONDS = worker.LEASE_SECONDS = LEASE_SECONDS
    worker.LONGEST_TRY_SECONDS = float(sys.argv[3])
    queue = JobQueue(sys.argv[1])
    own_jobs = jobs.Jobs(RedisStore(sys.argv[1], SECRET), queue.enqueue, VERSION, 100, 600)
    worker.Worker(own_jobs, queue, _load).start()
    signal.pause()
