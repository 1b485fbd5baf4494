"""One contract for the life of a job, on both stores."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace
from prometheus_client import REGISTRY

from dxlens.errors import (
    ConflictError,
    NotFoundError,
    OverloadedError,
    UnavailableError,
)
from dxlens_services.explainer import jobs as rules
from dxlens_services.explainer.jobs import Jobs
from dxlens_services.explainer.redis_store import RedisStore
from dxlens_services.explainer.sqlite_store import SqliteStore
from dxlens_services.explainer.store import StoredJob
from dxlens_services.explainer.watching import Watchers
from tests.support.jobs import SECRET, VERSION, a_task, result_of
from tests.support.redis import RedisServer

CAPACITY, TTL = 5, 600


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("redis"), password="p4ss") as server:
        yield server


@pytest.fixture(params=["sqlite", "redis"])
def connect(request, tmp_path):
    """Opens the one store afresh, as another process would."""
    if request.param == "sqlite":
        return lambda: SqliteStore(tmp_path / "jobs.sqlite3")
    server = request.getfixturevalue("redis")
    server.client().flushall()
    return lambda: RedisStore(server.url, SECRET)


@pytest.fixture
def enqueued():
    return []


@pytest.fixture
def jobs(connect, enqueued):
    return Jobs(connect(), lambda *message: enqueued.append(message), VERSION, CAPACITY, TTL)


def later(jobs, seconds):
    clock = jobs.store.now
    jobs.store.now = lambda: clock() + seconds


def state(jobs, job):
    return jobs.get(job.id, "ann")[0].state


def test_a_job_is_queued_run_and_done(jobs, enqueued):
    task = a_task()
    job = jobs.submit(task, "ann", "k")
    assert (job.state, job.code, job.model_version) == ("queued", task.code, VERSION)
    assert enqueued == [(job.id, VERSION)]
    lease = jobs.lease(job.id)
    assert (lease.task, state(jobs, job)) == (task, "running")
    jobs.finish(lease, result_of(task))
    assert jobs.get(job.id, "ann")[0] == replace(result_of(task), id=job.id)
    assert jobs.store.pending() == {}


def test_an_unknown_job_and_anothers_look_the_same(jobs):
    job = jobs.submit(a_task(), "ann", "k")
    messages = set()
    for call in (jobs.get, jobs.cancel, jobs.delete):
        for job_id, owner in [(job.id, "bob"), ("nothing", "ann"), ("*'\0é", "ann")]:
            with pytest.raises(NotFoundError) as caught:
                call(job_id, owner)
            messages.add(str(caught.value))
    assert len(messages) == 1
    assert state(jobs, job) == "queued"
    assert jobs.lease("nothing") is None


def test_a_retry_finds_its_job_and_a_reused_key_is_a_conflict(jobs, enqueued):
    job = jobs.submit(a_task(), "ann", "k")
    assert jobs.submit(a_task(), "ann", "k") == job
    assert len(enqueued) == 1
    with pytest.raises(ConflictError):
        jobs.submit(a_task(fingerprint="other"), "ann", "k")
    assert jobs.submit(a_task(fingerprint="other"), "bob", "k").id != job.id
    jobs.finish(jobs.lease(job.id), result_of(a_task()))
    retried = jobs.submit(a_task(model_version="next"), "ann", "k")
    assert (retried.state, retried.model_version) == ("done", VERSION)


def test_the_queue_is_bounded_across_processes(jobs, connect):
    def submit(key):
        with suppress(OverloadedError):
            return Jobs(connect(), print, VERSION, CAPACITY, TTL).submit(a_task(), "ann", key), key

    with ThreadPoolExecutor(8) as threads:
        accepted = list(filter(None, threads.map(submit, "abcdefghijklmnop")))
    assert len(accepted) == CAPACITY
    job, key = accepted[0]
    assert jobs.submit(a_task(), "ann", key) == job
    jobs.cancel(job.id, "ann")
    assert submit("room") is not None


def test_of_many_messages_for_a_job_one_gets_the_lease(jobs, connect):
    job = jobs.submit(a_task(), "ann", "k")

    def lease(_):
        return Jobs(connect(), print, VERSION, CAPACITY, TTL).lease(job.id)

    with ThreadPoolExecutor(8) as threads:
        (winner,) = filter(None, threads.map(lease, range(16)))
    jobs.finish(winner, result_of(a_task()))
    assert lease(None) is None


def test_a_renewed_lease_holds_however_long_the_job_takes(jobs):
    job = jobs.submit(a_task(), "ann", "k")
    lease = jobs.lease(job.id)
    for _ in range(5):
        later(jobs, rules.LEASE_SECONDS / 2)
        jobs.sweep()
        jobs.renew(lease)
    assert state(jobs, job) == "running"


def test_a_lapsed_lease_goes_to_another_and_its_late_result_is_dropped(jobs, enqueued):
    job = jobs.submit(a_task(), "ann", "k")
    first = jobs.lease(job.id)
    later(jobs, rules.LEASE_SECONDS + 1)
    jobs.sweep()
    assert (state(jobs, job), len(enqueued)) == ("queued", 2)
    second = jobs.lease(job.id)
    jobs.finish(first, result_of(a_task(), "first"))
    assert state(jobs, job) == "running"
    jobs.finish(second, result_of(a_task(), "second"))
    jobs.finish(second, result_of(a_task(), "again"))
    assert jobs.get(job.id, "ann")[0].summary == "second"


def test_the_third_failed_try_is_final(jobs):
    retries = REGISTRY.get_sample_value("dxlens_job_retries_total")
    job = jobs.submit(a_task(), "ann", "k")
    jobs.give_up(jobs.lease(job.id))
    for expected in ("queued", "failed"):
        assert jobs.lease(job.id)
        later(jobs, rules.LEASE_SECONDS + 1)
        jobs.sweep()
        assert state(jobs, job) == expected
    assert "3 times" in jobs.get(job.id, "ann")[0].error.message
    assert jobs.lease(job.id) is None
    assert REGISTRY.get_sample_value("dxlens_job_retries_total") == retries + 2


def test_a_lost_message_is_sent_again_ever_more_rarely(jobs, enqueued):
    jobs.submit(a_task(), "ann", "k")
    jobs.sweep()
    assert len(enqueued) == 1
    for _ in range(30):
        later(jobs, 2.1)
        jobs.sweep()
    assert 4 <= len(enqueued) <= 8


def test_a_job_of_another_model_is_not_run_here_and_ends_if_nobody_has_it(jobs, enqueued):
    old = jobs.submit(a_task(model_version="old"), "ann", "old")
    own = jobs.submit(a_task(), "ann", "own")
    assert enqueued[0] == (old.id, "old")
    assert jobs.lease(old.id) is None
    later(jobs, rules.OTHER_MODEL_PATIENCE_SECONDS + 1)
    jobs.sweep()
    assert (state(jobs, old), state(jobs, own)) == ("failed", "queued")
    assert jobs.get(old.id, "ann")[0].error.retryable
    later(jobs, rules.PATIENCE_SECONDS)
    jobs.sweep()
    assert state(jobs, own) == "failed"


def test_a_final_state_never_changes(jobs):
    waiting, running, done = (jobs.submit(a_task(), "ann", key) for key in "abc")
    lease = jobs.lease(running.id)
    jobs.finish(jobs.lease(done.id), result_of(a_task()))
    expected = ["cancelled", "cancelled", "done"]
    assert [jobs.cancel(job.id, "ann").state for job in (waiting, running, done)] == expected
    assert jobs.lease(waiting.id) is None
    jobs.finish(lease, result_of(a_task()))
    later(jobs, TTL / 2)
    jobs.sweep()
    assert [state(jobs, job) for job in (waiting, running, done)] == expected


def test_a_deleted_job_stays_deleted_and_its_worker_cannot_answer_the_next(jobs):
    job = jobs.submit(a_task(), "ann", "k")
    lease = jobs.lease(job.id)
    jobs.delete(job.id, "ann")
    jobs.finish(lease, result_of(a_task()))
    assert (jobs.store.get(job.id), jobs.store.pending()) == (None, {})
    successor = jobs.submit(a_task(fingerprint="other"), "ann", "k")
    assert jobs.lease(successor.id)
    jobs.finish(lease, result_of(a_task()))
    assert state(jobs, successor) == "running"


def test_a_finished_job_loses_its_task_and_expires(jobs):
    job = jobs.submit(a_task(), "ann-the-owner", "the-key")
    stored = jobs.store.get(job.id)[1]
    assert a_task().reading.mentions in stored
    assert b"ann-the-owner" not in stored and b"the-key" not in stored
    jobs.cancel(job.id, "ann-the-owner")
    assert a_task().reading.mentions not in jobs.store.get(job.id)[1]
    later(jobs, TTL + 1)
    with pytest.raises(NotFoundError):
        jobs.get(job.id, "ann-the-owner")
    jobs.sweep()
    assert (jobs.store.get(job.id), jobs.store.due(1e12, 10)) == (None, [])


def test_a_record_of_another_format_is_left_for_its_own_release_for_a_while(jobs):
    content = msgspec.msgpack.encode({"format_version": 3, "answer": 7})
    jobs.store.swap("new", None, StoredJob("r", content, jobs.store.now(), 0), CAPACITY)
    job = jobs.submit(a_task(), "ann", "k")
    jobs.lease(job.id)
    later(jobs, rules.LEASE_SECONDS + 1)
    jobs.sweep()
    assert (state(jobs, job), jobs.store.get("new")) == ("queued", ("r", content))
    with pytest.raises(UnavailableError, match="format"):
        jobs.get("new", "ann")
    later(jobs, rules.PATIENCE_SECONDS)
    jobs.sweep()
    assert (jobs.store.get("new"), jobs.store.pending()) == (None, {})


def test_watchers_see_each_state_and_a_deletion(jobs):
    async def watch():
        watchers = Watchers(jobs)
        kept, deleted = (jobs.submit(a_task(), "ann", key) for key in "ab")
        first, second = watchers.watch(kept.id, "ann"), watchers.watch(deleted.id, "ann")
        assert [(await anext(changes)).state for changes in (first, second)] == ["queued"] * 2
        waits = [asyncio.ensure_future(anext(changes)) for changes in (first, second)]
        assert not (await asyncio.wait(waits, timeout=0.05))[0]
        lease = jobs.lease(kept.id)
        assert (await waits[0]).state == "running"
        jobs.renew(lease)
        jobs.finish(lease, result_of(a_task()))
        assert [job.state async for job in first] == ["done"]
        jobs.delete(deleted.id, "ann")
        with pytest.raises(NotFoundError):
            await waits[1]

    asyncio.run(watch())


@pytest.mark.parametrize("stored_state", ["queued", "done"])
def test_a_record_in_format_1_opens_whole(jobs, stored_state, request):
    content = (Path(__file__).parent / f"stored/format-1-{stored_state}.msgpack").read_bytes()
    record = msgspec.msgpack.decode(content)
    job_id, version = record["answer"]["id"], record["answer"]["model_version"]
    jobs.store.swap(job_id, None, StoredJob("r", content, record["due"], None), CAPACITY)
    if isinstance(jobs.store, RedisStore):
        # As that release left it: not encrypted.
        client = request.getfixturevalue("redis").client()
        client.hset(f"dxlens:job:{job_id}", mapping={"revision": "r", "content": content})
    jobs.store.now = lambda: record["accepted"]
    job = jobs.get(job_id, "local")[0]
    assert job.state == stored_state and holds(msgspec.to_builtins(job), record["answer"])
    if stored_state == "queued":
        jobs.model_version = version
        task = jobs.lease(job_id).task
        assert task.reading.features.ids.tobytes() == record["task"]["reading"]["ids"]
        assert len(task.mentions()) > 0


def holds(new, old):
    """Every value in `old` is at the same place in `new`, which may have more fields."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old
