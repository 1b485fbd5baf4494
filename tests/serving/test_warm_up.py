"""A gateway's processes code practice notes before they take calls."""

import signal

import pytest

from tests.support.servers import Server, WarmServer, alive, eventually

NOTE = {"text": "Type 2 diabetes and asthma."}
BATCH = {"notes": [NOTE] * 64}
# A process that finds the file `hold` renames it to `held`, and waits while that exists.
HOLD = """
import contextlib, os, time
from dxlens_services.gateway.warm_up import WarmUp
def held(self, *arguments, method=WarmUp.{method}):
    with contextlib.suppress(FileNotFoundError):
        os.rename("{folder}/hold", "{folder}/held")
        while os.path.exists("{folder}/held"):
            time.sleep(0.01)
    method(self, *arguments)
WarmUp.{method} = held
"""


def holding(folder, processes, method="run", **options):
    prelude = HOLD.format(folder=folder, method=method)
    return Server(folder, "gateway", "--processes", processes, prelude=prelude, **options)


def answers(server):
    return server.http.post("/v1/predict:batch", json=BATCH).is_success


def test_a_real_warm_up_leaves_no_trace_and_changes_no_answer(tmp_path, coder):
    with WarmServer(tmp_path, "gateway", "--processes", 1) as server:
        assert server.http.get("/readyz").status_code == 200
        for name in ("calls_total", "notes_total", "features_total", "batch_notes_count"):
            assert server.metric(f"dxlens_{name}") == 0
        assert server.audit_entries() == []
        served = server.http.post("/v1/predict", json=NOTE).json()["codes"]
        expected = coder.predict(NOTE["text"]).codes
        assert [each["code"] for each in served] == [each.code for each in expected]


def test_ready_waits_for_every_process_but_not_for_a_replacement(tmp_path):
    hold, held = tmp_path / "hold", tmp_path / "held"
    hold.touch()
    server = holding(tmp_path, 2).spawn()
    try:
        eventually(held.exists)
        assert server.http.get("/livez").status_code == 200
        assert answers(server)
        assert server.http.get("/readyz").status_code == 503
        held.unlink()
        server.wait_until_ready()

        hold.touch()
        server.children("gateway")[0].kill()
        eventually(held.exists)
        assert answers(server)
        assert server.http.get("/readyz").status_code == 200
    finally:
        server.stop()


def test_callers_do_not_wait_for_the_only_process_to_warm_up_again(tmp_path):
    with holding(tmp_path, 1) as server:
        (tmp_path / "hold").touch()
        [child] = server.children()
        child.kill()
        eventually(lambda: not alive(child) and server.children())
        assert answers(server)
        assert not (tmp_path / "held").exists()


@pytest.mark.parametrize("method", ["__init__", "run"])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_does_not_wait_for_the_warm_up(tmp_path, tmp_path_factory, method, number):
    scratch = tmp_path_factory.mktemp("t")
    (tmp_path / "hold").touch()
    # With so long a drain, the launcher would never give up on the process that is held.
    server = holding(tmp_path, 1, method, env={"TMPDIR": scratch, "DXLENS_DRAIN": 3600}).spawn()
    try:
        eventually((tmp_path / "held").exists)
        children = server.children()
        server.process.send_signal(number)
        assert server.process.wait(60) == 0
    finally:
        (tmp_path / "held").unlink(missing_ok=True)
        server.stop()
    assert not any(map(alive, children)) and not list(scratch.iterdir())
    assert not server.output
    assert {entry["level"] for entry in server.log_entries()} <= {"info"}
