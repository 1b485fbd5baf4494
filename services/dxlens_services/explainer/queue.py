"""The Celery queue. A message holds a job id and nothing else, and no task returns a value."""

import logging
import socket
import ssl
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from celery import Celery
from celery.worker import WorkController
from redis.connection import parse_url

from dxlens_services.runtime.redis_client import TIMEOUT_SECONDS
from dxlens_services.runtime.settings import join_address

log = logging.getLogger(__name__)

TASK = "dxlens.explain"
_MEMORY_OPTIONS = {"polling_interval": 0.01}
_REDIS_OPTIONS = {
    # Kombu's own keys too, so that an ACL of ~dxlens:* is enough.
    "global_keyprefix": "dxlens:",
    "socket_timeout": 2 * TIMEOUT_SECONDS,
    "socket_connect_timeout": TIMEOUT_SECONDS,
    # An idle worker only listens, and would never notice that Redis's machine has gone.
    "socket_keepalive": True,
    "socket_keepalive_options": {
        getattr(socket, name): seconds
        for name, seconds in {"TCP_KEEPIDLE": 10, "TCP_KEEPINTVL": 2}.items()
        if hasattr(socket, name)
    },
    "max_retries": 0,
}


class JobQueue:
    """On Redis, or with no URL in this process's memory. Each model version has its own queue."""

    def __init__(self, redis_url: str | None) -> None:
        self._app = Celery("dxlens", set_as_current=False, fixups=[])
        url, tls = _broker(redis_url) if redis_url else ("memory://localhost", None)
        self._app.conf.update(
            broker_read_url=url,
            broker_write_url=url,
            broker_use_ssl=tls,
            broker_transport_options=_REDIS_OPTIONS if redis_url else _MEMORY_OPTIONS,
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            broker_channel_error_retry=True,
            task_publish_retry=False,
            task_ignore_result=True,
            worker_enable_remote_control=False,
            worker_cancel_long_running_tasks_on_connection_loss=False,
            # A solo worker reads one message and runs it before it reads the next. A prefetch
            # limit would only stall it between jobs.
            worker_prefetch_multiplier=0,
        )

    def enqueue(self, job_id: str, model_version: str) -> None:
        try:
            self._app.send_task(TASK, [job_id], queue=_queue(model_version), ignore_result=True)
        except Exception as error:
            # The job is already stored, so its submission stands, and the sweep enqueues it again.
            log.warning("The broker took no message.", extra={"cause": type(error).__name__})

    def consume(self, model_version: str, run: Callable[[str], None]) -> None:
        """Run each job that is enqueued, in this thread, for as long as the process lives.

        The solo pool never forks, and sets no limit on how long the model takes to load.
        """

        def explain(job_id: str) -> None:
            run(job_id)

        self._app.task(name=TASK, shared=False)(explain)
        self._app.finalize()
        self._app.set_default()
        self._app.set_current()
        WorkController(
            app=self._app,
            queues=[_queue(model_version)],
            pool_cls="solo",
            concurrency=1,
            use_eventloop=False,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        ).start()


def _queue(model_version: str) -> str:
    return f"queue:{model_version}"


def _broker(redis_url: str) -> tuple[str, dict[str, Any] | None]:
    """Kombu's URL and TLS options for the same Redis. It reads URLs differently from redis-py."""
    parts: dict[str, Any] = parse_url(redis_url)
    user, password = (quote(parts.get(name, ""), safe="") for name in ("username", "password"))
    login, database = f"{user}:{password}@" if user or password else "", parts.get("db", 0)
    if "path" in parts:
        return f"redis+socket://{login}{quote(parts['path'])}?virtual_host={database}", None
    address = join_address(parts.get("host", "localhost"), parts.get("port", 6379))
    url = f"redis://{login}{address}/{database}"
    if not redis_url.startswith("rediss:"):
        return url, None
    # Left to itself, Kombu accepts any certificate.
    checks = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
    return url, checks | {name: value for name, value in parts.items() if name.startswith("ssl_")}
