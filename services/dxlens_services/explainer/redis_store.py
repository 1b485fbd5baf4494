"""Jobs in Redis, shared by any number of explainers and workers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from dxlens.errors import SetupError
from dxlens_services.explainer.store import StoredJob, StoreDownError, queue_full

TIMEOUT_SECONDS = 1.0
_JOB, _DUE, _PENDING = "dxlens:job:", "dxlens:due", "dxlens:pending"

# A finished job also gets Redis's own expiry, so that it goes even if no explainer is running.
_SWAP = """
local job, due, pending = unpack(KEYS)
local id, expected, capacity, revision, content, due_at, pending_since = unpack(ARGV)
if (redis.call('HGET', job, 'revision') or '') ~= expected then return 0 end
if not revision then
    redis.call('DEL', job)
    redis.call('ZREM', due, id)
    redis.call('ZREM', pending, id)
    return 1
end
if expected == '' and redis.call('ZCARD', pending) >= tonumber(capacity) then return -1 end
redis.call('HSET', job, 'revision', revision, 'content', content)
redis.call('ZADD', due, due_at, id)
if pending_since == '' then
    redis.call('ZREM', pending, id)
    redis.call('EXPIREAT', job, math.ceil(tonumber(due_at)))
else
    redis.call('ZADD', pending, pending_since, id)
end
return 1
"""


class RedisStore:
    """It connects on first use, and fails at once where a retry would keep a caller waiting."""

    def __init__(self, url: str) -> None:
        try:
            self._redis: Any = redis.Redis.from_url(
                url,
                socket_timeout=TIMEOUT_SECONDS,
                socket_connect_timeout=TIMEOUT_SECONDS,
                retry=Retry(NoBackoff(), 0),
            )
            self._redis.connection_pool.make_connection()
        except (ValueError, TypeError, redis.RedisError):
            # The URL may hold a password, so neither it nor the library's message is shown.
            raise SetupError(
                "The Redis URL is not valid. Write it as redis://:PASSWORD@HOST:PORT/0, or as "
                "rediss://:PASSWORD@HOST:PORT/0?ssl_ca_certs=FILE for TLS."
            ) from None
        self._swap = self._redis.register_script(_SWAP)

    def now(self) -> float:
        with _reaching():
            seconds, microseconds = self._redis.time()
        return seconds + microseconds / 1e6

    def get(self, job_id: str) -> tuple[str, bytes] | None:
        with _reaching():
            revision, content = self._redis.hmget(_JOB + job_id, "revision", "content")
        return revision and (revision.decode(), content)

    def revisions(self, job_ids: Sequence[str]) -> list[str | None]:
        with _reaching(), self._redis.pipeline(transaction=False) as pipeline:
            for job_id in job_ids:
                pipeline.hget(_JOB + job_id, "revision")
            return [revision and revision.decode() for revision in pipeline.execute()]

    def swap(
        self, job_id: str, expected: str | None, entry: StoredJob | None, capacity: int
    ) -> bool:
        arguments = [job_id, expected, capacity, *(entry or ())]
        with _reaching():
            outcome = self._swap(
                [_JOB + job_id, _DUE, _PENDING], ["" if a is None else a for a in arguments]
            )
        if outcome < 0:
            raise queue_full()
        return bool(outcome)

    def due(self, now: float, limit: int) -> list[str]:
        with _reaching():
            found = self._redis.zrangebyscore(_DUE, "-inf", now, start=0, num=limit)
        return [job_id.decode() for job_id in found]

    def pending(self) -> dict[str, float]:
        with _reaching():
            found = self._redis.zrange(_PENDING, 0, -1, withscores=True)
        return {job_id.decode(): since for job_id, since in found}

    def close(self) -> None:
        self._redis.close()


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except redis.RedisError as error:
        raise StoreDownError(type(error).__name__) from None
