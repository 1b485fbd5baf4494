"""Celery workers in real processes on a real Redis, around a stand-in for the model."""

import base64
import json
import os
import subprocess
import sys
import time

import pytest

from dxlens.errors import SetupError, UnavailableError
from dxlens_services.explainer.jobs import MAX_TRIES, Jobs
from dxlens_services.explainer.queue import JobQueue
from dxlens_services.explainer.redis_store import RedisStore, check_redis
from tests.support import jobs as stand_ins
from tests.support.certificates import self_signed
from tests.support.jobs import SECRET, VERSION, a_task
from tests.support.redis import RedisServer
from tests.support.servers import eventually


class Site:
    """The explainer's part (submit and sweep) and the launcher's (restart dead workers)."""

    def __init__(self, url, folder):
        check_redis(url)
        self.url, self.folder, self.workers = url, folder, []
        self.queue = JobQueue(url)
        self.jobs = Jobs(RedisStore(url, SECRET), self.queue.enqueue, VERSION, 100, 600)

    def add_worker(self, load_seconds=0, longest_try=60):
        with (self.folder / "tries").open("a") as out, (self.folder / "log").open("a") as log:
            # Without -P, that folder's redis.py would hide the library.
            command = [sys.executable, "-P", stand_ins.__file__, self.url]
            command += [str(load_seconds), str(longest_try)]
            self.workers.append(subprocess.Popen(command, stdout=out, stderr=log))

    def submit(self, code):
        return self.jobs.submit(a_task(code=code), "ann", code)

    def outcome(self, job):
        deadline = time.monotonic() + 120
        while (job := self.jobs.get(job.id, "ann")[0]).state in ("queued", "running"):
            assert time.monotonic() < deadline, (self.folder / "log").read_text()[-3000:]
            self.jobs.sweep()
            for dead in [worker for worker in self.workers if worker.poll() is not None]:
                self.workers.remove(dead)
                self.add_worker()
            time.sleep(0.02)
        return job

    def tries(self, code):
        return (self.folder / "tries").read_text().split().count(code)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for worker in self.workers:
            worker.kill()
            worker.wait()


@pytest.fixture
def redis(tmp_path):
    with RedisServer(tmp_path / "redis", password="s3cret-word") as server:
        yield server


@pytest.fixture
def site(redis, tmp_path):
    with Site(redis.url, tmp_path) as site:
        yield site


def test_a_message_holds_the_job_id_and_nothing_else(site, redis):
    job = site.submit("pneumonia")
    (raw,) = redis.client().lrange(f"dxlens:queue:{VERSION}", 0, -1)
    arguments, keywords, _ = json.loads(base64.b64decode(json.loads(raw)["body"]))
    assert (arguments, keywords) == ([job.id], {})
    assert b"pneumonia" not in raw and b"ann" not in raw


def test_a_job_that_kills_or_breaks_its_worker_fails_and_the_next_runs(site, redis):
    deadly, broken, sound = map(site.submit, ["kill", "raise", "pneumonia"])
    site.add_worker()
    assert [site.outcome(job).state for job in (deadly, broken)] == ["failed", "failed"]
    assert int(site.outcome(sound).summary.split()[1]) == os.SCHED_IDLE
    assert [site.tries(code) for code in ("kill", "raise", "pneumonia")] == [
        MAX_TRIES,
        MAX_TRIES,
        1,
    ]

    log = (site.folder / "log").read_text()
    assert sound.id in log and "ValueError" in log
    assert not any(secret in log for secret in ("pneumonia", "diagnosis", "s3cret-word"))
    assert not redis.client().keys("celery-task-meta*")


def test_a_worker_that_hangs_ends_itself_and_frees_the_job(site):
    job = site.submit("hang")
    site.add_worker(longest_try=0.1)
    assert site.workers[0].wait() == 1
    eventually(lambda: site.jobs.sweep() or site.jobs.get(job.id, "ann")[0].state == "queued")


def test_a_long_job_delivered_many_times_runs_once_and_a_slow_model_loads(site):
    # Celery's forking pool gives up on a child that takes four seconds to load.
    site.add_worker(load_seconds=4.2)
    slow_pid = site.workers[0].pid
    assert int(site.outcome(site.submit("asthma")).summary.split()[0]) == slow_pid
    site.add_worker()
    first, second = (site.jobs.submit(a_task(code="slow"), "ann", key) for key in "ab")
    third = site.jobs.submit(a_task(code="slow"), "ann", "c")
    for job in (first, second, third) * 3:
        site.queue.enqueue(job.id, VERSION)
    assert [site.outcome(job).state for job in (first, second, third)] == ["done"] * 3
    assert site.tries("slow") == 3


def test_tls_to_redis_is_verified_by_the_store_and_by_the_broker(tmp_path):
    certificate, key = self_signed(tmp_path)
    with RedisServer(tmp_path / "redis", tls=(certificate, key)) as redis:
        trusted = f"{redis.url}?ssl_ca_certs={certificate}"
        for unverified in (redis.url, trusted.replace("localhost", "127.0.0.1")):
            with pytest.raises(UnavailableError):
                RedisStore(unverified, SECRET).now()
            with pytest.raises(SetupError, match="certificate"):
                check_redis(unverified)
            # Kombu pools connections by address and database, whatever their TLS settings.
            JobQueue(unverified.replace("/0", "/1")).enqueue("job", VERSION)
        assert redis.client().info("keyspace") == {}
        with Site(trusted, tmp_path) as site:
            site.add_worker()
            assert site.outcome(site.submit("I10")).state == "done"


def test_a_socket_file_url_options_and_a_narrow_acl_all_work(tmp_path, tmp_path_factory):
    path = tmp_path_factory.mktemp("s") / "redis"
    with RedisServer(tmp_path / "redis", options={"unixsocket": path}) as redis:
        rules = "on >p@ss/w:rd ~dxlens:* +@all -@dangerous +info"
        redis.client().execute_command("ACL SETUSER coder", *rules.split())
        login = "coder:p%40ss%2Fw%3Ard"
        urls = [
            f"unix://{login}@{path}?db=2&socket_timeout=5",
            f"redis://{login}@127.0.0.1:{redis.port}?db=3&socket_timeout=5&decode_responses=true",
        ]
        with Site(urls[0], tmp_path) as by_file, Site(urls[1], tmp_path) as by_port:
            for site in (by_file, by_port):
                site.add_worker()
            for site in (by_file, by_port):
                [worker] = site.workers
                assert site.outcome(site.submit("I10")).summary.split()[0] == str(worker.pid)
        assert redis.client().acl_log() == []
        assert redis.client().info("keyspace").keys() == {"db2", "db3"}


def test_a_worker_with_another_secret_says_so(site):
    site.jobs.store = RedisStore(site.url, "not-the-secret-of-the-workers")
    site.submit("I10")
    site.add_worker()
    eventually(lambda: "another secret" in (site.folder / "log").read_text())
