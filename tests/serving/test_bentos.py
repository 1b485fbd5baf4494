"""Each service is a BentoML service: it builds, and BentoML's own server runs it."""

import os
import subprocess
import sys
from pathlib import Path

import httpx

from dxlens.v1.predictions_pb2 import Note
from dxlens_services.launcher.roles import ROLES
from tests.support.servers import Server, eventually

ROOT = Path(__file__).parents[2]
BUILD_ALL = """
import sys, bentoml_cli.cli
for role in sys.argv[1:]:
    arguments = ["build", "-f", f"services/bentos/{role}.yaml", "--version", "test", "-o", "tag"]
    bentoml_cli.cli.cli(arguments, standalone_mode=False)
"""


def test_build_and_serve(tmp_path):
    server = Server(tmp_path)
    env = os.environ | {
        "BENTOML_DO_NOT_TRACK": "True",
        "BENTOML_HOME": str(tmp_path / "home"),
        "DXLENS_GRPC_PORT": str(server.grpc_port),
        "DXLENS_STATE": str(server.state),
    }
    subprocess.run([sys.executable, "-c", BUILD_ALL, *ROLES], cwd=ROOT, env=env, check=True)
    for role in ROLES:
        bento = tmp_path / f"home/bentos/dxlens-{role}/test"
        assert (bento / "src/shared/dxlens/demo").is_dir()
        assert (bento / "src/constraints.txt").read_text() == (ROOT / "constraints.txt").read_text()
        before_install = (
            (bento / "env/docker/Dockerfile").read_text().partition("pip install -r")[0]
        )
        for step in (
            "UV_CONSTRAINT=constraints.txt",
            "UV_TORCH_BACKEND=cpu",
            "./src/constraints.txt",
        ):
            assert step in before_install
        # uv reads the requirements as it will in the image, and finds this checkout by them.
        resolve = [sys.executable, "-m", "uv", "pip", "compile", "--offline", "--no-deps"]
        own = (bento / "env/python/requirements.txt").read_bytes().splitlines()[0]
        found = subprocess.check_output(
            [*resolve, "--no-build-isolation", "-"], input=own, cwd=bento / "src"
        )
        assert b"dxlens @ file:." in found

    def ready():
        assert process.poll() is None
        try:
            return server.http.get("/readyz").is_success
        except httpx.TransportError:
            return False

    command = ["-m", "bentoml", "serve", "dxlens-gateway:test", "--port", str(server.http_port)]
    with subprocess.Popen([sys.executable, *command], env=env) as process, server.http:
        try:
            eventually(ready, 120)
            assert server.http.post("/v1/predict", json={"text": "asthma"}).json()["codes"]
            with server.channel:
                assert server.stub.Predict(Note(text="asthma")).codes
            assert server.metric("dxlens_calls_total", outcome="ok") == 2
        finally:
            process.terminate()
