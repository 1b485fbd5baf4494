"""A marker goes down every path of two watched systems, and must come out nowhere."""

import base64
import json
import re
import shutil
import socket
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import grpc
import pytest

from tests.security.marked_traffic import DIAGNOSIS, FAULTS, MARKER, send_everything
from tests.support.redis import RedisServer
from tests.support.servers import Server

# strace also sees what native code does, such as gRPC's resolver and ONNX Runtime's telemetry.
TRACED = """
import os, sys
if trace := os.environ.pop("TRACE", None):
    options = "-D -f --seccomp-bpf -qq -s 0 -e signal=none -e trace=connect,sendto,sendmsg,sendmmsg"
    os.execvp("strace", ["strace", *options.split(), "-o", trace, *sys.orig_argv])
"""


@pytest.fixture(scope="module", params=["single", "split"])
def watched(request, tmp_path_factory):
    if shutil.which("strace") is None:
        pytest.skip("strace is not installed")
    folder = tmp_path_factory.mktemp("watched")
    seen = SimpleNamespace(folder=folder, split=request.param == "split", messages=b"", stored=b"")
    with ExitStack() as stack:
        # Requests name this listener wherever a URL can stand, and nothing may call it.
        decoy = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        seen.decoy_port = decoy.getsockname()[1]
        arguments = ["--log-level", "debug", "--processes", 1]
        if seen.split:
            redis = stack.enter_context(RedisServer(folder / "redis"))
            arguments += ["--split", "--redis", redis.url]
        (folder / "home").mkdir()
        env = {"TRACE": folder / "trace", "HOME": folder / "home", "TMPDIR": folder.parent}
        # Captum imports matplotlib, which would take seconds to list the fonts for a new home.
        env["MPLCONFIGDIR"] = Path.home() / ".cache" / "matplotlib"
        env["DXLENS_CACHE"] = Path.home() / ".cache" / "dxlens"
        with Server(folder, *arguments, env=env, prelude=TRACED + FAULTS) as server:
            seen.failures = send_everything(server, f"http://127.0.0.1:{seen.decoy_port}/")
            seen.metrics = server.http.get("/metrics").content
            seen.stored = contents(server.state) + contents(folder / "redis")
        seen.server = server
        seen.messages = b"\n".join(re.findall(rb'\{"body": .*', seen.stored))
    return seen


def contents(folder):
    return b"\n".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def holds(haystack, word):
    """In any case, as UTF-16 or UTF-32, in hex, or in base64 at any alignment."""
    forms = [word.encode(encoding) for encoding in ("utf-8", "utf-16-le", "utf-32-le")]
    forms.append(word.encode().hex().encode())
    forms += [base64.b64encode(bytes(shift) + word.encode())[4:-4] for shift in (1, 2, 3)]
    return any(form.lower() in haystack.lower() for form in forms)


def test_the_search_finds_a_marker_that_is_there():
    for lead in ("", "a", "ab"):
        assert holds(base64.b64encode(f"{lead}{MARKER} more".encode()), MARKER)
    assert holds(MARKER.upper().encode(), MARKER) and not holds(b"nothing here", MARKER)


def test_no_error_reply_quotes_the_request(watched):
    kinds = {status for status, _ in watched.failures}
    assert {400, 404, 413, 415, 500, "job", grpc.StatusCode.INTERNAL} <= kinds
    for status, reply in watched.failures:
        assert not holds(reply, MARKER), (status, reply)
        assert not holds(reply, DIAGNOSIS) or status == "job", (status, reply)


def test_logs_and_metrics_hold_nothing_of_a_note(watched):
    server = watched.server
    failed = {e["service"] for e in server.log_entries() if e.get("exception") == "RuntimeError"}
    assert len(failed) >= (3 if watched.split else 2)
    audit = (server.state / "audit.jsonl").read_bytes()
    assert b"SuggestCodes" in audit and b'call="CdsFeedback"' in watched.metrics
    for written in (server.log.encode(), audit, watched.metrics):
        assert not holds(written, MARKER) and not holds(written, DIAGNOSIS)


def test_stored_jobs_hold_no_text_and_the_broker_only_ids(watched):
    # A finished job names its features. SQLite's private file shows them, and Redis's must not.
    assert holds(watched.stored, DIAGNOSIS) != watched.split
    assert not holds(watched.stored + contents(watched.folder), MARKER)
    assert bool(watched.messages) == watched.split
    assert not holds(watched.messages, DIAGNOSIS)
    for message in watched.messages.splitlines():
        (job_id,), keywords, _ = json.loads(base64.b64decode(message.split(b'"')[3]))
        assert re.fullmatch("[0-9a-f]+", job_id) and not keywords


def test_no_outside_connection_is_opened(watched):
    trace = (watched.folder / "trace").read_text()
    peers = re.findall(r'sin6?_port=htons\((\d+)\).*?"([^"]+)"', trace)
    assert "connect(" in trace
    assert {host for _, host in peers} <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert not {int(port) for port, _ in peers} & {53, watched.decoy_port}
    # Telemetry that cannot be sent at once is queued under the home folder.
    assert not [path for path in (watched.folder / "home").rglob("*") if path.is_file()]
