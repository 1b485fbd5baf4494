"""What the service says of itself is enough for generic tools."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.documents import NOTE

# No schema can say that dates must agree, or that a file must be a document.
CONFIGURATION = """
[[operations]]
include-operation-id = ["Predict", "PredictEncounter", "CheckClaim", "ReadDocument"]
checks.positive_data_acceptance.expected-statuses = ["2xx", "400", "415"]

[[operations]]
include-operation-id = ["CreateExplanation"]
checks.positive_data_acceptance.expected-statuses = ["2xx", "400", "404", "409"]
"""


def test_schemathesis_finds_no_failure(single, tmp_path):
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{single.url}/openapi.json"]
    options = ["--checks=all", "--max-examples=5", "--generation-deterministic", "--no-color"]
    # A long poll of a job may take a minute.
    options += ["--request-timeout=70", "--max-response-time=70"]
    # Without the review scope, each of those routes only answers 403.
    options.append("--exclude-path-regex=^/v1/reviews")
    (tmp_path / "schemathesis.toml").write_text(CONFIGURATION)
    run = subprocess.run(command + options, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


def test_every_example_in_the_document_is_accepted(single):
    paths = single.http.get("/openapi.json").json()["paths"]
    examples = {
        path: methods["post"]["requestBody"]["content"]["application/json"]["example"]
        for path, methods in paths.items()
        if "application/json" in methods.get("post", {}).get("requestBody", {}).get("content", {})
        and not path.startswith("/v1/reviews")
    }
    assert len(examples) == 5
    for path, example in examples.items():
        assert single.http.post(path, json=example).is_success


def test_grpcurl_needs_only_reflection(single):
    program = shutil.which("grpcurl") or pytest.skip("grpcurl is not installed")

    def grpcurl(target, *options):
        return subprocess.check_output([program, "-plaintext", *options, single.address, target])

    services = set(grpcurl("list").decode().split())
    assert {
        "dxlens.v1.Dxlens",
        "inference.GRPCInferenceService",
        "grpc.health.v1.Health",
    } <= services
    answer = json.loads(grpcurl("dxlens.v1.Dxlens/Predict", "-d", json.dumps({"text": NOTE})))
    assert "I10" in [code["code"] for code in answer["codes"]]
    assert json.loads(grpcurl("inference.GRPCInferenceService/ServerReady")) == {"ready": True}
