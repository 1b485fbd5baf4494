"""What stops a start, and what a start leaves on the machine."""

import shutil
import socket
from pathlib import Path

import pytest

from dxlens.io.bundle import DEMO
from dxlens_services.command import serve
from tests.support.servers import SECRET, Server

# An address from the range kept for documentation. No machine has it, so nothing can listen there.
ELSEWHERE = "192.0.2.1"


def refusal(server):
    server.spawn()
    try:
        code = server.process.wait(120)
    finally:
        server.stop()
    assert "Traceback" not in server.log and not server.output
    return code, server.log.splitlines()[-1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--host", ELSEWHERE, "--api-key", SECRET], "--model demo"),
        (["--host", ELSEWHERE, "--model", "demo"], "callers need credentials"),
        (["--model", "nowhere"], "There is no bundle at nowhere"),
        (["pdd"], "DXLENS_SECRET"),
        (["pdd", "--secret", "short"], "16 or more"),
        (["worker"], "--redis"),
        (["worker", "--redis", "unix:///no/such/socket"], "explainer's DXLENS_SECRET"),
        (["gateway", "--pdd-address", "unix:none"], "or none"),
        (["--tls-cert", __file__], "go together"),
        (["--tls-cert", __file__, "--tls-key", __file__], "must be PEM"),
    ],
)
def test_settings_that_are_refused(tmp_path, arguments, cause):
    code, message = refusal(Server(tmp_path, *arguments))
    assert code == 3 and cause in message


def test_a_damaged_bundle(tmp_path):
    bundle = shutil.copytree(DEMO, tmp_path / "bundle")
    (bundle / "network.onnx").write_bytes(b"cut short")
    code, message = refusal(Server(tmp_path, "--model", bundle))
    assert code == 3 and "network.onnx does not match its checksum" in message


def test_a_taken_http_port(tmp_path):
    server = Server(tmp_path, "multirescnn", "--secret", SECRET)
    with socket.create_server(("127.0.0.1", server.http_port), reuse_port=True):
        code, message = refusal(server)
    assert code == 3 and str(server.http_port) in message and "--http-port" in message


def test_a_second_server_does_not_share_the_grpc_port(tmp_path, single):
    code, message = refusal(Server(tmp_path, "gateway", "--grpc-port", single.grpc_port))
    assert code == 3 and single.address in message and "--grpc-port" in message


def test_every_setting_is_documented():
    page = (Path(__file__).parents[2] / "docs").glob("*.md")
    text = "".join(path.read_text() for path in page)
    flags = [option.opts[0] for option in serve.params if option.opts[0].startswith("--")]
    assert [flag for flag in flags if f"`{flag}" not in text] == []
