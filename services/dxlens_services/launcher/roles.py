"""The roles, and which of them a command line asks for."""

import secrets
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from dxlens_services.runtime.explain_extra import can_explain
from dxlens_services.runtime.secret_files import stored_secret
from dxlens_services.runtime.settings import Settings

ROLES = {
    "gateway": "gateway.service:GatewayService",
    "featurizer": "featurizer.service:FeaturizerService",
    "pdd": "pdd.service:PddService",
    "multirescnn": "multirescnn.service:MultiResCnnService",
    "explainer": "explainer.service:ExplainerService",
    "worker": "explainer.worker_service:WorkerService",
}
STEPS = ("featurizer", "pdd", "multirescnn")
PREDICTING = ("gateway", *STEPS)


class Plan(NamedTuple):
    """front: the role that listens on the ports. processes: how many of each role to run."""

    settings: Settings
    front: str
    processes: dict[str, int]


def service_of(role: str) -> Any:
    module, name = ROLES[role].split(":")
    return getattr(import_module(f"dxlens_services.{module}"), name)


def plan_role(role: str, settings: Settings, cores: int) -> Plan:
    count = {"explainer": 1, "worker": settings.workers}.get(role) or settings.processes or cores
    return Plan(settings, role, {role: count})


def plan_everything(split: bool, settings: Settings, cores: int, folder: Path) -> Plan:
    """Inner services listen on sockets in a private folder, so they need no ports."""
    inner = (*STEPS, "explainer") if split else ("explainer",)
    processes = {role: 1 for role in inner if not getattr(settings, f"{role}_address")}
    addresses = {f"{role}_address": f"unix:{folder / role}" for role in processes}
    if settings.redis and can_explain():
        processes["worker"] = settings.workers
    secret = settings.secret
    if not secret:
        # Jobs in Redis are encrypted with it, and must still open after a restart.
        secret = stored_secret(settings.secret_file) if settings.redis else secrets.token_urlsafe()
    settings = replace(settings, secret=secret, **addresses)
    return Plan(settings, "gateway", {**processes, "gateway": settings.processes or cores})
