"""What is particular to each job store: its files, its secrets and its bad days."""

import sqlite3
from contextlib import closing, suppress

import pytest

from dxlens.errors import SetupError, UnavailableError
from dxlens_services.explainer.jobs import Jobs
from dxlens_services.explainer.redis_store import RedisStore, check_redis
from dxlens_services.explainer.sqlite_store import SqliteStore
from tests.support.jobs import SECRET, VERSION, a_task, result_of
from tests.support.ports import free_port
from tests.support.redis import RedisServer

CAPACITY, TTL = 5, 600


@pytest.fixture
def redis(tmp_path):
    with RedisServer(tmp_path / "redis", password="s3cret") as server:
        yield server


def jobs_in(store):
    return Jobs(store, print, VERSION, CAPACITY, TTL)


def state(jobs, job):
    return jobs.get(job.id, "ann")[0].state


def test_sqlite_is_private_and_keeps_no_trace_of_a_deleted_job(tmp_path):
    jobs = Jobs(SqliteStore(tmp_path / "jobs.sqlite3"), print, VERSION, CAPACITY, TTL)
    job = jobs.submit(a_task(), "ann", "k")
    jobs.finish(jobs.lease(job.id), result_of(a_task(), "a diagnosis " * 2000))
    assert {file.stat().st_mode & 0o077 for file in tmp_path.iterdir()} == {0}
    jobs.delete(job.id, "ann")
    left = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert b"a diagnosis" not in left and a_task().reading.mentions not in left


def test_a_job_deleted_during_a_backup_leaves_no_trace_once_it_is_over(tmp_path):
    path = tmp_path / "jobs.sqlite3"
    jobs = jobs_in(SqliteStore(path))
    job = jobs.submit(a_task(), "ann", "k")
    jobs.finish(jobs.lease(job.id), result_of(a_task(), "a diagnosis"))
    with closing(sqlite3.connect(path)) as backup:
        backup.execute("BEGIN")
        backup.execute("SELECT * FROM jobs").fetchall()
        jobs.delete(job.id, "ann")
    jobs.sweep()
    assert not any(b"a diagnosis" in file.read_bytes() for file in tmp_path.iterdir())


def test_a_restored_sqlite_file_is_made_private(tmp_path):
    path = tmp_path / "jobs.sqlite3"
    sqlite3.connect(path).close()
    path.chmod(0o644)
    jobs = jobs_in(SqliteStore(path))
    jobs.submit(a_task(), "ann", "k")
    assert [file.stat().st_mode & 0o077 for file in tmp_path.iterdir()] == [0, 0, 0]


def test_redis_expires_a_finished_job_by_itself_and_keeps_jobs_over_a_restart(redis):
    jobs = Jobs(RedisStore(redis.url, SECRET), print, VERSION, CAPACITY, TTL)
    waiting, over = (jobs.submit(a_task(), "ann", key) for key in "ab")
    jobs.cancel(over.id, "ann")
    assert redis.client().ttl(f"dxlens:job:{over.id}") == pytest.approx(TTL, abs=30)
    redis.kill()
    try:
        with pytest.raises(UnavailableError):
            jobs.submit(a_task(), "ann", "c")
    finally:
        redis.start()
    assert (state(jobs, waiting), state(jobs, over)) == ("queued", "cancelled")


@pytest.mark.parametrize(
    "url", ["localhost:s3cret", "redis://:s3cret@localhost:x", "redis://:s3cret@localhost?a=b"]
)
def test_a_bad_redis_url_is_refused_without_showing_its_password(url):
    with pytest.raises(SetupError) as caught:
        RedisStore(url, SECRET)
    assert "s3cret" not in str(caught.value)


def test_redis_holds_nothing_readable_and_only_the_secret_opens_it(redis):
    jobs = jobs_in(RedisStore(redis.url, SECRET))
    job, other = (jobs.submit(a_task(title="Pneumonia"), "ann", key) for key in "ab")
    jobs.finish(jobs.lease(job.id), result_of(a_task(), "a diagnosis"))
    files = b"".join(file.read_bytes() for file in redis.folder.rglob("*.aof"))
    assert job.id.encode() in files
    for private in (b"Pneumonia", b"a diagnosis", a_task().reading.mentions, SECRET.encode()):
        assert private not in files
    assert state(jobs_in(RedisStore(redis.url, SECRET)), job) == "done"
    with pytest.raises(UnavailableError, match="another secret"):
        state(jobs_in(RedisStore(redis.url, SECRET + "x")), job)
    redis.client().copy(f"dxlens:job:{job.id}", f"dxlens:job:{other.id}", replace=True)
    with pytest.raises(UnavailableError):
        state(jobs, other)


def test_redis_is_asked_whether_it_will_keep_jobs(redis):
    store, client = RedisStore(redis.url, SECRET), redis.client()
    client.config_set("maxmemory-policy", "allkeys-lru")
    assert store.why_not_durable() is None
    client.config_set("maxmemory", "1gb")
    assert "noeviction" in store.why_not_durable()
    client.config_set("appendonly", "no")
    assert "appendonly" in store.why_not_durable()


@pytest.mark.parametrize(
    "rules", ["~other:* +@all", "~* +@all -@scripting", "~* +@all -@list", "~* +@all -zadd"]
)
def test_an_acl_that_is_too_narrow_is_refused(redis, rules):
    redis.client().execute_command("ACL SETUSER coder on >s3cret", *rules.split())
    with pytest.raises(SetupError, match="ACL"):
        check_redis(redis.url.replace("//:", "//coder:"))


def test_a_wrong_password_or_database_is_refused_but_a_redis_that_is_down_may_come_up(redis):
    with pytest.raises(SetupError, match="password") as caught:
        check_redis(redis.url.replace("s3cret", "wrong-s3cret"))
    assert "s3cret" not in str(caught.value)
    with pytest.raises(SetupError, match="database"):
        check_redis(redis.url + "99")
    check_redis(redis.url)
    assert redis.client().keys() == []
    redis.kill()
    check_redis(redis.url)


def test_a_cluster_is_refused(tmp_path):
    options = {"cluster-enabled": "yes", "cluster-port": free_port()}
    with RedisServer(tmp_path, options=options) as redis:
        redis.client().execute_command("CLUSTER ADDSLOTSRANGE", 0, 16383)
        for url in (redis.url, redis.url + "1"):
            with pytest.raises(SetupError, match="Cluster"):
                check_redis(url)


@pytest.mark.parametrize("intact_bytes", [0, 4096])
def test_a_damaged_sqlite_file_is_set_aside(tmp_path, intact_bytes, caplog):
    path = tmp_path / "jobs.sqlite3"
    jobs = jobs_in(SqliteStore(path))
    jobs.submit(a_task(), "ann", "old")
    jobs.store.close()
    damaged = path.read_bytes()[:intact_bytes].ljust(path.stat().st_size, b"?")
    path.write_bytes(damaged)
    with suppress(UnavailableError):
        jobs.sweep()
    assert state(jobs, jobs.submit(a_task(), "ann", "new")) == "queued"
    assert (tmp_path / "jobs.sqlite3.damaged").read_bytes() == damaged and "damaged" in caplog.text


@pytest.mark.parametrize("pattern", ["jobs.sqlite3", "*"])
def test_a_deleted_sqlite_file_is_written_again_with_its_jobs(tmp_path, pattern):
    jobs = jobs_in(SqliteStore(tmp_path / "jobs.sqlite3"))
    before = jobs.submit(a_task(), "ann", "before")
    for file in tmp_path.glob(pattern):
        file.unlink()
    after = jobs.submit(a_task(), "ann", "after")
    restarted = jobs_in(SqliteStore(tmp_path / "jobs.sqlite3"))
    assert [state(restarted, job) for job in (before, after)] == ["queued"] * 2
    assert {file.stat().st_mode & 0o077 for file in tmp_path.iterdir()} == {0}
