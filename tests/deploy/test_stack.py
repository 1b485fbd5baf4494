"""The Compose file's own commands, environment and health checks, run as local processes."""

import json
import math
import re
import time

import httpx
import psutil
import pytest

import dxlens
from dxlens_services.gateway.protocols.cds_hooks.feedback import card_uuid
from dxlens_services.runtime.stepped_counter import STEP
from tests.support.compose import PASSWORDS, REVIEW_KEY, ROOT, Stack
from tests.support.servers import eventually

NOTE = "Type 2 diabetes and hypertension. Admitted with pneumonia. No chest pain."
KEY = PASSWORDS["DXLENS_API_KEY"]


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("stack")) as stack:
        yield stack


def http_of(container, port, **headers):
    url = f"http://{container.address(port)}"
    return httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False)


@pytest.fixture(scope="module")
def gateway(stack):
    with http_of(stack.named["gateway"], 8080, authorization=f"Bearer {KEY}") as client:
        yield client


@pytest.fixture(scope="module")
def query(stack):
    """The finite values that Prometheus gives for an expression."""

    def values(expression):
        expression = re.sub(r"\$__(rate_interval|range)", "5m", expression)
        reply = client.get("/api/v1/query", params={"query": expression}).json()
        assert reply["status"] == "success", (expression, reply)
        found = (float(series["value"][1]) for series in reply["data"]["result"])
        return list(filter(math.isfinite, found))

    with http_of(stack.named["prometheus"], 9090) as client:
        yield values


def test_it_predicts_and_explains(stack, gateway, coder):
    with dxlens.Client(stack.named["gateway"].address(50051), api_key=KEY) as client:
        assert client.predict(NOTE) == coder.predict(NOTE)
        explanation = client.explain(NOTE, code="I10")
    assert explanation.state == "done"
    assert "hypertension" in str(explanation.methods[0].attributions)
    assert (stack.named["gateway"].paths["/var/lib/dxlens"] / "audit.jsonl").read_text()


def test_the_review_key_reaches_a_worklist_in_postgresql(stack, gateway):
    assert gateway.get("/v1/reviews").status_code == 403
    assert gateway.get("/v1/reviews", headers={"authorization": f"Bearer {REVIEW_KEY}"}).is_success
    assert not list(stack.named["gateway"].folder.rglob("reviews.db"))


def test_prometheus_scrapes_every_replica_and_strangers_cannot(stack, query):
    replicas = [container for container in stack.containers if "build" in container.service]
    eventually(lambda: query("up") == [1] * len(replicas))
    assert query('count(up{role="worker"})') == [2]
    for container in replicas:
        with http_of(container, 8080) as stranger:
            assert stranger.get("/metrics").status_code == 401


def send_traffic(gateway):
    gateway.post("/v1/predict:batch", json={"notes": [{"text": NOTE}] * 100}).raise_for_status()
    job = gateway.post("/v1/explanations", json={"text": NOTE}).raise_for_status().json()
    gateway.get(f"/v1/explanations/{job['id']}?wait=60").raise_for_status()
    gateway.delete(f"/v1/explanations/{job['id']}").raise_for_status()
    assert gateway.get(f"/v1/explanations/{job['id']}").status_code == 404
    feedback = [{"card": card_uuid("I10"), "outcome": o} for o in ("accepted", "overridden")]
    path = "/cds-services/dxlens-patient-view/feedback"
    for _ in range(STEP):
        gateway.post(path, json={"feedback": feedback}).raise_for_status()


def test_every_panel_and_alert_has_data_under_traffic(stack, gateway, query):
    dashboards = list((ROOT / "deploy/grafana/dashboards").glob("*.json"))
    assert len(dashboards) == 3
    empty = [
        target["expr"]
        for dashboard in dashboards
        for panel in json.loads(dashboard.read_text())["panels"]
        for target in panel["targets"]
    ]
    for reader in ("prometheus/alerts.yml", "kubernetes/release/autoscaling.yaml"):
        empty += set(re.findall(r"dxlens_\w+", (ROOT / "deploy" / reader).read_text()))

    # A fault, for the panels of retries and restarts.
    for child in psutil.Process(stack.named["pdd"].process.pid).children():
        child.kill()
    eventually(lambda: gateway.post("/v1/predict", json={"text": NOTE}).is_success)

    deadline = time.monotonic() + 90
    while empty and time.monotonic() < deadline:
        send_traffic(gateway)
        time.sleep(1)
        empty = [expression for expression in empty if not query(expression)]
    assert not empty
