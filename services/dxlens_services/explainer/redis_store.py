"""Jobs in Redis, shared by any number of explainers and workers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import redis

from dxlens.errors import SetupError
from dxlens_services.explainer.encryption import RecordCipher
from dxlens_services.explainer.store import StoredJob, StoreDownError, queue_full
from dxlens_services.runtime.redis_client import connect, setup_fault

_JOB, _DUE, _PENDING = "dxlens:job:", "dxlens:due", "dxlens:pending"
_PROBE = "dxlens:probe"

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
    """Records are encrypted with a key from `secret`, which Redis never sees."""

    def __init__(self, url: str, secret: str) -> None:
        self._redis: Any = connect(url)
        self._cipher = RecordCipher(secret)
        self._swap = self._redis.register_script(_SWAP)

    def now(self) -> float:
        with _reaching():
            seconds, microseconds = self._redis.time()
        return seconds + microseconds / 1e6

    def get(self, job_id: str) -> tuple[str, bytes] | None:
        with _reaching():
            revision, content = self._redis.hmget(_JOB + job_id, "revision", "content")
        return revision and (revision.decode(), self._cipher.decrypt(job_id, content))

    def revisions(self, job_ids: Sequence[str]) -> list[str | None]:
        with _reaching(), self._redis.pipeline(transaction=False) as pipeline:
            for job_id in job_ids:
                pipeline.hget(_JOB + job_id, "revision")
            return [revision and revision.decode() for revision in pipeline.execute()]

    def swap(
        self, job_id: str, expected: str | None, entry: StoredJob | None, capacity: int
    ) -> bool:
        if entry is not None:
            entry = entry._replace(content=self._cipher.encrypt(job_id, entry.content))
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

    def why_not_durable(self) -> str | None:
        with _reaching():
            try:
                info = self._redis.info()
            except redis.ResponseError:
                # An ACL or a proxy may withhold INFO. Such a Redis has not said either way.
                return None
        if info.get("aof_enabled") == 0:
            return "Redis would lose them when it restarts. Set its `appendonly yes`."
        if info.get("maxmemory") and info.get("maxmemory_policy") != "noeviction":
            return "Redis may evict them. Set its `maxmemory-policy noeviction`."
        return None


def check_redis(url: str) -> None:
    """Refuse a Redis on which jobs cannot work. One that is merely down may still come up."""
    try:
        with connect(url) as client, client.pipeline() as transaction:
            # A command of each kind that the store and the queue use, which together leave nothing.
            client.time()
            client.eval(_SWAP, 3, _PROBE, _DUE, _PENDING, "probe", "", 0)
            transaction.lpush(_PROBE, "").brpop([_PROBE], 1)
            transaction.sadd(_PROBE, "").delete(_PROBE)
            transaction.hset(_PROBE, "field", "").delete(_PROBE)
            transaction.zadd(_PROBE, {"": 0}).delete(_PROBE).execute()
    except redis.RedisError as error:
        if fault := setup_fault(error):
            raise SetupError(f"The Redis at --redis cannot be used: {fault}.") from None


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except redis.RedisError as error:
        raise StoreDownError(setup_fault(error) or type(error).__name__) from None
