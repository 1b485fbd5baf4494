"""What `docker-compose config` makes of the Compose file."""

import re

import pytest

from dxlens_services.launcher.roles import ROLES
from tests.support.compose import PASSWORDS, ROOT, VARIABLES, read_compose

DOCKERFILE = (ROOT / "deploy/Dockerfile").read_text()


@pytest.fixture(scope="module")
def services():
    return read_compose()["services"]


@pytest.mark.parametrize("variable", VARIABLES)
def test_no_password_and_no_model_is_a_default(variable):
    with pytest.raises(ValueError, match=variable):
        read_compose(VARIABLES | {variable: ""})


def test_each_password_reaches_only_those_who_need_it(services):
    holders = {
        variable: {name for name, service in services.items() if password in str(service)}
        for variable, password in PASSWORDS.items()
    }
    assert holders == {
        "DXLENS_API_KEY": {"gateway"},
        "DXLENS_SECRET": set(ROLES),
        "REDIS_PASSWORD": {"redis", "explainer", "worker"},
        "POSTGRES_PASSWORD": {"postgres", "gateway"},
        "GRAFANA_PASSWORD": {"grafana"},
    }


def test_only_the_gateway_and_grafana_are_published_and_on_loopback(services):
    published = {
        (name, port["host_ip"], port["target"])
        for name, service in services.items()
        for port in service.get("ports", [])
    }
    assert published == {
        ("gateway", "127.0.0.1", 8080),
        ("gateway", "127.0.0.1", 50051),
        ("grafana", "127.0.0.1", 3000),
    }


def test_only_the_gateway_shares_a_network_with_the_database(services):
    networks = services["postgres"]["networks"].keys()
    neighbours = {name for name, service in services.items() if networks & service["networks"]}
    assert neighbours == {"postgres", "gateway"}


def test_the_audit_log_is_rotated_and_bounded(services):
    assert {"DXLENS_AUDIT_ROTATE_MB", "DXLENS_AUDIT_KEEP"} <= services["gateway"][
        "environment"
    ].keys()


def test_every_container_is_checked_and_unprivileged(services):
    assert services.keys() == {*ROLES, "redis", "postgres", "prometheus", "grafana"}
    for name, service in services.items():
        assert service["healthcheck"]["test"]
        assert service["cap_drop"] == ["ALL"]
        assert service.get("read_only") or name == "prometheus"
        if name in ROLES:
            stage = DOCKERFILE.partition(f" AS {service['build']['target']}\n")[2]
            assert "\nUSER 10001\n" in stage.partition("\nFROM ")[0]
        else:
            assert service["user"] not in ("0", "root")


def test_only_the_worker_gets_the_image_with_torch(services):
    targets = {role: services[role]["build"]["target"] for role in ROLES}
    assert targets == dict.fromkeys(ROLES, "serving") | {"worker": "worker"}


def test_every_variable_is_a_real_setting(services, real_settings):
    used = {name for role in ROLES for name in services[role]["environment"]}
    assert used | set(re.findall(r"DXLENS_\w+", DOCKERFILE)) <= real_settings


def test_grafana_is_given_files_that_exist(services):
    [mount] = (volume for volume in services["grafana"]["volumes"] if volume["type"] == "bind")
    folder = ROOT / mount["source"]
    texts = [file.read_text() for file in [folder / "grafana.ini", *folder.rglob("*.yml")]]
    named = re.findall(rf"{mount['target']}/([\w./]+)", "\n".join(texts))
    assert named and all((folder / name).exists() for name in named)
