"""The package as users install it, run from outside the checkout.

It is installed into a folder of its own, and borrows this environment's dependencies.
"""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support.compose import ROOT, tool
from tests.support.servers import Server

NOTE = "Type 2 diabetes and hypertension."
PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]
PACKAGES = {"dxlens": "shared", "dxlens_services": "services", "dxlens_training": "training"}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, ROOT], check=True)
    [wheel] = folder.iterdir()
    return wheel


@pytest.fixture
def git_url():
    """It gives the last commit, so a file that was never committed is missed."""
    tool("git")
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


def test_the_wheel_holds_the_three_packages_whole_and_nothing_else(wheel):
    with zipfile.ZipFile(wheel) as archive:
        held = set(archive.namelist())
    metadata = {name for name in held if name.partition("/")[0].endswith(".dist-info")}
    assert {"LICENSE", "NOTICE"} <= {name.rpartition("/licenses/")[2] for name in metadata}
    assert held - metadata == {
        file.relative_to(ROOT / parent).as_posix()
        for package, parent in PACKAGES.items()
        for file in (ROOT / parent / package).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    for folder in ("demo", "terminology/tables", "samples", "web/static", "web/templates"):
        assert any(n.startswith(f"dxlens/{folder}/") and not n.endswith(".py") for n in held)


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    (tmp_path / "note.txt").write_text(NOTE)
    return tmp_path / "site"


def install(source, site):
    command = [*PIP, "install", *OFFLINE, "--no-compile", "--target", site, source]
    subprocess.run(command, check=True)
    # Numba takes these only if the source is the same, which spares compiling them again.
    for kernel in (ROOT / "shared").rglob("*.nb[ic]"):
        copy = site / kernel.relative_to(ROOT / "shared")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(kernel, copy)


def run(site, command):
    return json.loads(subprocess.check_output([site / "bin/dxlens", command, "--json", "note.txt"]))


def test_a_copy_from_git_predicts(git_url, site):
    install(git_url, site)
    codes = run(site, "predict")["codes"]
    assert {"E11.9", "I10"} <= {code["code"] for code in codes if code["suggested"]}


def test_a_copy_from_the_wheel_predicts_explains_and_serves(wheel, site, tmp_path):
    install(wheel, site)
    codes = run(site, "predict")["codes"]
    assert {"E11.9", "I10"} <= {code["code"] for code in codes if code["suggested"]}
    named = {"text": NOTE, "id": "note"}
    from_the_copy = "\n".join(
        f"import {package}; assert {package}.__file__.startswith({str(site)!r})"
        for package in PACKAGES
    )
    with Server(tmp_path, "--processes", 1, prelude=from_the_copy) as server:
        job = server.http.post("/v1/explanations", json={"text": NOTE}).json()
        methods = run(site, "explain")["methods"]
        assert all(method["attributions"] for method in methods) and len(methods) == 3
        assert server.http.get(f"/v1/explanations/{job['id']}?wait=60").json()["methods"] == methods
        assert server.http.post("/v1/predict", json=named).json()["codes"] == codes
