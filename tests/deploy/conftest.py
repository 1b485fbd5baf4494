import pytest

from dxlens_services.command import serve


@pytest.fixture(scope="session")
def real_settings():
    return {parameter.envvar for parameter in serve.params}
