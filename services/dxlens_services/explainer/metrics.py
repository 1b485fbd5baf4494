"""Prometheus metrics of explanation jobs. Labels are states and method names, so they are few."""

from collections.abc import Collection

from prometheus_client import Counter, Gauge, Histogram

from dxlens.api.explanations import FINAL_STATES, METHODS
from dxlens_services.explainer.record import JobRecord

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 900)
_SCORES = (0, 0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)


def _gauge(name: str, documentation: str) -> Gauge:
    """With a label it has no value in a worker, which imports this module and never sweeps."""
    return Gauge(name, documentation, ["service"], multiprocess_mode="livemax")


# Every explainer on one store reports the same figures: take their maximum, not their sum.
DEPTH = _gauge("dxlens_job_queue_depth", "Jobs that are queued or running.")
CAPACITY = _gauge("dxlens_job_queue_capacity", "The depth at which jobs are refused.")
OLDEST = _gauge("dxlens_job_oldest_age_seconds", "The age of the oldest queued or running job.")
STORE_UP = _gauge("dxlens_job_store_up", "Whether the store answers, and will keep jobs.")
JOBS = Counter("dxlens_jobs", "Jobs accepted, and jobs that reached each final state.", ["state"])
RETRIES = Counter("dxlens_job_retries", "Tries that failed and sent their job back to the queue.")
WAIT = Histogram("dxlens_job_wait_seconds", "From submission to the first try.", buckets=_SECONDS)
DURATION = Histogram("dxlens_job_duration_seconds", "From submission to done.", buckets=_SECONDS)
FAITHFULNESS = Histogram(
    "dxlens_faithfulness",
    "Scores of finished explanations, by method or `random`. A negative score counts as 0.",
    ["method", "score"],
    buckets=_SCORES,
)
MOST_FAITHFUL = Counter(
    "dxlens_most_faithful", "Explanations by their most faithful method, or `none`.", ["method"]
)

# A series that starts at zero shows its first event as an increase.
for _state in ("accepted", *FINAL_STATES):
    JOBS.labels(_state)
for _method in (*METHODS, "none"):
    MOST_FAITHFUL.labels(_method)


def show_backlog(pending_since: Collection[float], now: float) -> None:
    DEPTH.labels("explainer").set(len(pending_since))
    OLDEST.labels("explainer").set(now - min(pending_since, default=now))


def count_change(before: JobRecord | None, after: JobRecord, now: float) -> None:
    """Called by the one process whose write made the change, so nothing is counted twice."""
    job = after.answer
    if before is None:
        JOBS.labels("accepted").inc()
    elif job.state == before.answer.state:
        return
    elif after.is_final:
        JOBS.labels(job.state).inc()
    elif job.state == "queued":
        RETRIES.inc()
    elif after.tries == 1:
        WAIT.observe(now - after.accepted)
    if job.state == "done":
        DURATION.observe(now - after.accepted)
        MOST_FAITHFUL.labels(job.most_faithful or "none").inc()
        for result in job.methods:
            scored = {result.method: result.faithfulness, "random": result.random_baseline}
            for method, scores in scored.items():
                for name in scores.__struct_fields__:
                    FAITHFULNESS.labels(method, name).observe(max(0, getattr(scores, name)))
