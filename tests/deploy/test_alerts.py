import re
import subprocess
from pathlib import Path

from tests.support.compose import ROOT, tool

CASES = Path(__file__).with_name("alert_cases.yml")
CONFIG = ROOT / "deploy/prometheus"


def test_the_configuration_is_valid():
    command = [tool("promtool"), "check", "config", "--syntax-only", CONFIG / "prometheus.yml"]
    subprocess.run(command, check=True)


def test_alerts_fire_when_they_should_and_only_then():
    subprocess.run([tool("promtool"), "test", "rules", CASES], check=True)


def test_every_alert_has_a_case_and_advice():
    def alerts_in(path):
        return set(re.findall(r"Dxlens[A-Z]\w+", path.read_text()))

    rules = alerts_in(CONFIG / "alerts.yml")
    assert rules == alerts_in(CASES) == alerts_in(ROOT / "docs/monitoring.md")
