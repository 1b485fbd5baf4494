"""What the explainer and the worker both build from their settings."""

import gc
from functools import partial

from dxlens.io.bundle import Bundle
from dxlens_services.explainer.jobs import Jobs
from dxlens_services.explainer.queue import JobQueue
from dxlens_services.explainer.redis_store import RedisStore
from dxlens_services.explainer.sqlite_store import SqliteStore
from dxlens_services.explainer.store import Store
from dxlens_services.explainer.worker import Explain, Worker
from dxlens_services.runtime.secret_files import stored_secret
from dxlens_services.runtime.settings import Settings


def open_jobs(settings: Settings, bundle: Bundle) -> tuple[Jobs, Worker]:
    """The worker does nothing, and imports no torch, until it is started."""
    url = settings.redis
    store: Store
    if url:
        store = RedisStore(url, settings.secret or stored_secret(settings.secret_file))
    else:
        store = SqliteStore(settings.state_folder / "jobs.sqlite3")
    queue = JobQueue(url)
    jobs = Jobs(store, queue.enqueue, bundle.version, settings.job_capacity, settings.job_ttl)
    return jobs, Worker(jobs, queue, partial(_load_explainer, bundle))


def _load_explainer(bundle: Bundle) -> Explain:
    from dxlens.explain.explainer import Explainer

    explainer = Explainer.load(bundle)
    explainer.warm_up()
    # Torch leaves a million objects, and a full collection of them would stall a job.
    gc.freeze()
    return explainer.explain
