"""The cache of compiled kernels, tried on a small kernel in a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import dxlens.kernels

KERNEL = """
from dxlens.kernels.compiling import kernel
from elsewhere import scaled

@kernel
def run(number):
    return scaled(number)

print(run(2), run(3))
"""
HELPER = """
import settings
from dxlens.kernels.compiling import helper

@helper
def scaled(number):
    return number * settings.FACTOR
"""


@pytest.fixture
def site(tmp_path):
    source, skipped = Path(dxlens.kernels.__file__).parent, shutil.ignore_patterns("__pycache__")
    shutil.copytree(source, tmp_path / "dxlens/kernels", ignore=skipped)
    (tmp_path / "dxlens/__init__.py").touch()
    (tmp_path / "main.py").write_text(KERNEL)
    (tmp_path / "elsewhere.py").write_text(HELPER)
    (tmp_path / "settings.py").write_text("FACTOR = 10\n")
    return tmp_path


def run(site):
    """What the kernel gives, and whether it was compiled."""
    env = {"PATH": os.defpath, "HOME": str(site / "home"), "TMPDIR": str(site)}
    done = subprocess.run(
        [sys.executable, "-B", site / "main.py"], env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("\n") == done.stderr.count("dxlens is compiling") <= 1
    return done.stdout.strip(), bool(done.stderr)


def test_only_an_edit_that_reaches_a_kernel_compiles_it_again(site):
    assert run(site) == ("20 30", True)
    (site / "elsewhere.py").write_text(f"# A comment.\ndef plain(): pass\n{HELPER}")
    assert run(site) == ("20 30", False)
    (site / "settings.py").write_text("FACTOR = 11\n")
    assert run(site) == ("22 33", True)
    (site / "elsewhere.py").write_text(HELPER.replace("*", "+"))
    assert run(site) == ("13 14", True)


def test_a_truncated_cache_is_replaced(site):
    run(site)
    for pattern, size in (("*.nbc", 100), ("*.nbi", 0)):
        (damaged,) = site.rglob(pattern)
        os.truncate(damaged, size)
        assert run(site) == ("20 30", True)
    assert run(site) == ("20 30", False)


def test_a_read_only_install_and_home_use_a_private_temporary_folder(site):
    # A file in a folder's place stops even root from writing there.
    for blocked in ("home", "__pycache__", "dxlens/kernels/__pycache__"):
        (site / blocked).touch()
    assert [run(site), run(site)] == [("20 30", True), ("20 30", False)]
    (site / f"dxlens-kernels-{os.getuid()}").chmod(0o777)
    assert run(site) == ("20 30", True)
