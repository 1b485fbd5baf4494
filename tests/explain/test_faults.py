"""An accepted job reaches one final state, with real processes killed under it."""

import time
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from dxlens.errors import UnavailableError
from dxlens_services.explainer.record import JobRecord
from dxlens_services.explainer.redis_store import RedisStore
from dxlens_services.explainer.sqlite_store import SqliteStore
from tests.support.redis import RedisServer
from tests.support.servers import Server, eventually

JOBS = 60
TEXT = "Arterial hypertension. Admitted with fever, cough and abdominal pain."


class Run:
    """Submits the jobs as a careful caller would, and watches every write to the store."""

    def __init__(self, server, store):
        self.server, self.store = server, store
        self.ids, self.finals = [], {}

    def submit_all(self):
        for seed in range(JOBS):
            body = {"text": TEXT, "seed": seed, "idempotency_key": f"key {seed}"}
            while (reply := self.server.http.post("/v1/explanations", json=body)).is_error:
                assert reply.status_code == 503, reply.text
                time.sleep(0.05)
            self.ids.append(reply.json()["id"])

    def finished(self):
        """How many jobs are over. A job that is over must never be written again."""
        ids = list(self.ids)
        try:
            pending = self.store.pending()
            for job_id, revision in zip(ids, self.store.revisions(ids), strict=True):
                assert revision is not None, "an accepted job is lost"
                if job_id not in pending:
                    assert self.finals.setdefault(job_id, revision) == revision
        except UnavailableError:
            pass
        return len(self.finals)

    def after(self, count):
        eventually(lambda: self.finished() >= count, 120)

    def kill_mid_job(self, role):
        """Freeze the role first, so as to be sure that it dies holding a job."""
        while True:
            victims = eventually(lambda: self.server.children(role))
            before = self._running()
            time.sleep(0.02)
            for victim in victims:
                victim.suspend()
            caught = self._running() - before
            for victim in victims:
                victim.kill() if caught else victim.resume()
            if caught:
                return

    def _running(self):
        records = {job_id: self._record(job_id) for job_id in self.store.pending()}
        return {job_id for job_id, record in records.items() if record.answer.state == "running"}

    def _record(self, job_id):
        return JobRecord.decode(self.store.get(job_id)[1])

    def check(self, coder):
        self.after(JOBS)
        jobs = [self.server.http.get(f"/v1/explanations/{job_id}").json() for job_id in self.ids]
        assert [job["state"] for job in jobs] == ["done"] * JOBS
        assert self.finished() == len(set(self.ids)) == JOBS
        assert self.server.metric("dxlens_jobs_total", state="done") <= JOBS
        retried = [seed for seed, job_id in enumerate(self.ids) if self._record(job_id).tries > 1]
        assert retried
        for seed in [0, JOBS - 1, *retried]:
            expected = msgspec.json.decode(msgspec.json.encode(coder.explain(TEXT, seed=seed)))
            assert jobs[seed] == expected | {"id": self.ids[seed]}
        eventually(lambda: self.server.metric("dxlens_job_queue_depth") == 0)


@pytest.fixture
def thread():
    with ThreadPoolExecutor(1) as pool:
        yield pool


def test_no_job_is_lost_when_the_explainer_and_its_worker_are_killed(tmp_path, coder, thread):
    with Server(tmp_path, "--processes", 1) as server:
        eventually((server.state / "jobs.sqlite3").exists)
        run = Run(server, SqliteStore(server.state / "jobs.sqlite3"))
        submitting = thread.submit(run.submit_all)
        run.after(10)
        run.kill_mid_job("explainer")
        run.after(25)
        submitting.result()
        assert server.stop() == 0
        server.start()
        run.check(coder)


def test_no_job_is_lost_when_workers_explainer_and_redis_are_killed(tmp_path, coder, thread):
    with (
        RedisServer(tmp_path / "redis") as redis,
        Server(tmp_path, "--redis", redis.url, "--workers", 2, "--processes", 1) as server,
    ):
        run = Run(server, RedisStore(redis.url, (server.state / "secret").read_text()))
        submitting = thread.submit(run.submit_all)
        eventually(lambda: len(run.ids) > 10)
        server.children("explainer")[0].kill()
        run.after(10)
        run.kill_mid_job("worker")
        run.after(25)

        redis.kill()
        assert server.http.post("/v1/predict", json={"text": TEXT}).json()["codes"]
        assert server.http.get("/readyz").status_code == 200
        refused = server.http.post("/v1/explanations", json={"text": TEXT})
        assert refused.status_code == 503 and refused.json()["error"]["retryable"]
        eventually(lambda: server.metric("dxlens_job_store_up") == 0)
        redis.start()

        submitting.result()
        run.check(coder)
        (explainer,) = server.children("explainer")
        assert not any("libtorch" in region.path for region in explainer.memory_maps())
