"""What `kustomize build` makes of the manifests, with both releases up as in a roll-out."""

import json
import re
import subprocess
import sys

import pyarrow.parquet
import pytest
import yaml

from dxlens_services.launcher.roles import ROLES
from dxlens_services.runtime.settings import Settings
from tests.support.compose import ROOT, tool

RELEASED = {f"{role}-{release}" for role in ROLES for release in ("blue", "green")}


@pytest.fixture(scope="module")
def objects():
    """Each object, by kind and name."""
    found = {}
    for folder in (".", "green", "bulk"):
        command = [tool("kustomize"), "build", ROOT / "deploy/kubernetes" / folder]
        for each in yaml.safe_load_all(subprocess.check_output(command)):
            assert each["metadata"].get("namespace") == "dxlens" or each["kind"] == "Namespace"
            found.setdefault(each["kind"], {})[each["metadata"]["name"]] = each
    return found


@pytest.fixture(scope="module")
def pods(objects):
    owners = objects["Deployment"] | objects["StatefulSet"] | objects["Job"]
    return {name: owner["spec"]["template"] for name, owner in owners.items()}


def container_of(pod):
    [container] = pod["spec"]["containers"]
    return container


def variables_of(pod):
    return {each["name"]: each.get("value") for each in container_of(pod).get("env", [])}


def selected(selector, pods):
    def matches(labels):
        return selector.get("matchLabels", {}).items() <= labels.items() and all(
            rule["key"] in labels
            and (rule["operator"] == "Exists" or labels[rule["key"]] in rule["values"])
            for rule in selector.get("matchExpressions", [])
        )

    return {name for name, pod in pods.items() if matches(pod["metadata"]["labels"])}


def test_every_pod_is_unprivileged_limited_and_probed(pods):
    assert pods.keys() == RELEASED | {"redis", "postgres", "prometheus", "grafana", "bulk"}
    for name, pod in pods.items():
        container = container_of(pod)
        assert pod["spec"]["securityContext"]["runAsUser"] > 0
        assert pod["spec"]["automountServiceAccountToken"] is False
        security = container["securityContext"]
        assert security["readOnlyRootFilesystem"] and not security["allowPrivilegeEscalation"]
        assert security["capabilities"] == {"drop": ["ALL"]}
        for bound in ("requests", "limits"):
            assert container["resources"][bound].keys() == {"cpu", "memory"}
        assert name == "bulk" or {"livenessProbe", "readinessProbe"} <= container.keys()


def test_settings_are_real_and_passwords_come_from_the_secret(objects, pods, real_settings):
    assert "Secret" not in objects
    for pod in pods.values():
        defined = []
        for name, value in variables_of(pod).items():
            assert name in real_settings or not name.startswith("DXLENS_")
            assert value is None or not re.search("KEY|SECRET|PASSWORD|AUTH", name)
            # Kubernetes expands only the variables that stand earlier in the list.
            assert set(re.findall(r"\$\((\w+)\)", value or "")) <= set(defined)
            defined.append(name)


def test_generated_configuration_is_mounted_whole(objects, pods):
    [_, config] = pods["grafana"]["spec"]["volumes"]
    for source in (each["configMap"] for each in config["projected"]["sources"]):
        files = objects["ConfigMap"][source["name"]]["data"]
        assert {item["key"] for item in source["items"]} == files.keys()
        for item in source["items"]:
            assert (ROOT / "deploy/grafana" / item["path"]).read_text() == files[item["key"]]


def test_a_role_is_found_at_all_its_replicas_of_both_releases(objects, pods):
    addresses = variables_of(pods["gateway-blue"])
    for role in ROLES:
        service = objects["Service"][role]["spec"]
        assert service["clusterIP"] == "None"
        behind = selected({"matchLabels": service["selector"]}, pods)
        assert behind == {f"{role}-blue", f"{role}-green"}
        if role not in ("gateway", "worker"):
            assert addresses[f"DXLENS_{role.upper()}_ADDRESS"] == f"{role}:{Settings().grpc_port}"


def test_each_deployment_scales_and_is_replaced_without_a_gap(objects, pods):
    scalers = objects["HorizontalPodAutoscaler"] | objects["ScaledObject"]
    for name in RELEASED:
        deployment, pod = objects["Deployment"][name]["spec"], pods[name]
        assert selected(deployment["selector"], pods) == {name}
        assert selected(objects["PodDisruptionBudget"][name]["spec"]["selector"], pods) == {name}
        assert scalers[name]["spec"]["scaleTargetRef"]["name"] == name
        assert ("dxlens_job_queue_depth" in str(scalers[name])) == name.startswith("worker")
        assert deployment["strategy"]["rollingUpdate"]["maxUnavailable"] == 0
        assert deployment["minReadySeconds"] > Settings().connection_age
        pause = int(container_of(pod)["lifecycle"]["preStop"]["exec"]["command"][-1])
        assert pod["spec"]["terminationGracePeriodSeconds"] > pause + Settings().drain


def test_network_policies_allow_the_needed_calls_and_no_others(objects, pods):
    def roles(selector):
        return {pods[name]["metadata"]["labels"]["role"] for name in selected(selector, pods)}

    default = objects["NetworkPolicy"]["default"]["spec"]
    assert default["podSelector"] == {} and default["policyTypes"] == ["Ingress", "Egress"]
    allowed = {
        (caller, callee, port["port"])
        for policy in objects["NetworkPolicy"].values()
        for rule in policy["spec"].get("ingress", [])
        for source in rule["from"]
        for caller in (roles(source["podSelector"]) if "podSelector" in source else ["outside"])
        for callee in roles(policy["spec"]["podSelector"])
        for port in rule["ports"]
    }
    uses_redis = [role for role in ROLES if "DXLENS_REDIS" in variables_of(pods[f"{role}-blue"])]
    assert allowed == {
        *(("outside", "gateway", port) for port in (8080, 50051)),
        *(("gateway", role, 50051) for role in ROLES.keys() - {"gateway", "worker"}),
        *((role, "redis", 6379) for role in uses_redis),
        ("gateway", "postgres", 5432),
        *(("prometheus", role, 8080) for role in ROLES),
        *((caller, "prometheus", 9090) for caller in ("grafana", "outside")),
    }


def test_a_pod_of_the_bulk_job_codes_its_shard(objects, pods, tmp_path):
    shards = objects["Job"]["bulk"]["spec"]["completions"]
    notes = [{"id": str(number), "text": "Asthma."} for number in range(3 * shards)]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(notes), tmp_path / "notes.parquet")
    local = {
        "$(JOB_COMPLETION_INDEX)": "1",
        "/data": str(tmp_path),
        "/bundle": str(ROOT / "shared/dxlens/demo"),
    }
    inside = re.compile("|".join(map(re.escape, local)))
    words = [inside.sub(lambda f: local[f[0]], word) for word in container_of(pods["bulk"])["args"]]
    subprocess.run([sys.executable, "-m", "dxlens", *words], check=True)
    [results] = (tmp_path / "results").glob("*.jsonl")
    coded = [json.loads(line)["id"] for line in results.read_text().splitlines()]
    assert coded == [note["id"] for note in notes[1::shards]]
