"""The examples and the error table of docs/integration.md."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dxlens.api.statuses import STATUSES

PAGE = (Path(__file__).parents[2] / "docs" / "integration.md").read_text()
EXAMPLES = re.findall(r"```(sh|python)\n(.*?)```", PAGE, re.DOTALL)
RUNNERS = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}


@pytest.mark.parametrize(("language", "example"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_each_example_finds_the_hypertension(single, language, example):
    for tool in re.findall(r"\b(?:grp)?curl\b", example):
        shutil.which(tool) or pytest.skip(f"{tool} is not installed")
    example = example.replace("localhost:8080", f"127.0.0.1:{single.http_port}")
    example = example.replace("localhost:50051", single.address)
    assert "localhost" not in example
    assert "I10" in subprocess.check_output([*RUNNERS[language], example], text=True)


def test_the_error_table_is_the_services_own():
    rows = re.findall(r"^\| `(\w+)` \| (\d{3}) \| `(\w+)` \| (yes|no) \|", PAGE, re.MULTILINE)
    assert rows == [
        (error.kind, str(status.http), status.grpc, "yes" if error.retryable else "no")
        for error, status in STATUSES.items()
    ]
