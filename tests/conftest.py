import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.support.servers", "tests.support.training"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may skip in CI: {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("DXLENS_DATA")
    if not folder:
        pytest.skip("DXLENS_DATA does not name the folder of real data")
    return Path(folder)


@pytest.fixture(scope="session")
def coder():
    import dxlens

    return dxlens.load()
