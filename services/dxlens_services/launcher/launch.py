"""From a command line to running services: check, load once, take the ports, then fork."""

import contextlib
import fcntl
import gc
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from dxlens.errors import InvalidInputError
from dxlens.io.bundle import Bundle
from dxlens.io.cores import usable_cores
from dxlens_services.gateway.auth.settings import AccessSettings
from dxlens_services.launcher import ports, roles
from dxlens_services.launcher.banner import banner
from dxlens_services.runtime.checks import check_settings
from dxlens_services.runtime.logs import log_as
from dxlens_services.runtime.placement import Placement, place
from dxlens_services.runtime.settings import Settings, pick

# How long a thread with a large note may keep the event loop from running.
_SWITCH_SECONDS = 0.0005


def launch(role: str | None, split: bool, options: Mapping[str, Any]) -> None:
    if role and split:
        raise InvalidInputError("--split runs every role. Give it or a ROLE, not both.")
    settings = pick(Settings, options)
    bundle = Bundle(settings.bundle_path)
    check_settings(settings, bundle)
    log_as("launcher", settings.log_level)
    folder = _private_folder()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, partial(_stop_loading, folder))
    try:
        _isolate(folder)
        cores = usable_cores()
        if role:
            plan = roles.plan_role(role, settings, cores)
        else:
            plan = roles.plan_everything(split, settings, cores, folder)
        _run(plan, Placement(plan.settings, bundle, options), folder)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _private_folder() -> Path:
    """For this run's sockets and metric files. A socket's path has room for 100 characters."""
    parent = tempfile.gettempdir()
    folder = tempfile.mkdtemp(prefix="dxlens-", dir=parent if len(parent) < 70 else "/tmp")
    # systemd ages files out of /tmp, except in a folder that is locked.
    fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_SH)
    return Path(folder)


def _stop_loading(folder: Path, *_: object) -> None:
    """A stop before there are children. A library that is loading could swallow an exception."""
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def _isolate(folder: Path) -> None:
    """Before BentoML and the Prometheus client are imported, give them this run's own folders."""
    for variable, name in (("BENTOML_HOME", "bentoml"), ("PROMETHEUS_MULTIPROC_DIR", "metrics")):
        (folder / name).mkdir()
        os.environ[variable] = str(folder / name)
    sys.setswitchinterval(_SWITCH_SECONDS)


def _run(plan: roles.Plan, placement: Placement, folder: Path) -> None:
    from dxlens_services.launcher.child import serve_role
    from dxlens_services.launcher.supervisor import Child, Supervisor
    from dxlens_services.runtime.http_connections import raise_file_limit

    raise_file_limit()
    settings = plan.settings
    place(placement)
    for role in filter(plan.processes.__contains__, roles.PREDICTING):
        service = roles.service_of(role)
        service.inner.preload(placement)
        # Building the app imports the rest of BentoML, which the children then share.
        service.to_asgi()
    # Whatever the services write is for this user alone.
    os.umask(0o077)
    with contextlib.ExitStack() as sockets:
        listener = sockets.enter_context(ports.listen(settings.host, settings.http_port))
        if plan.front != "worker":
            sockets.enter_context(ports.reserve(settings.host, settings.grpc_port))
        if "explainer" in plan.processes and not settings.redis:
            settings.state_folder.mkdir(0o700, parents=True, exist_ok=True)
        children = []
        for role, count in plan.processes.items():
            front = role == plan.front
            address = None if front else f"unix:{folder / role}"
            pool = [str(folder / f"{role}-{number}") for number in range(count)]
            for socket in pool:
                others = [other for other in pool if other != socket]
                own = replace(
                    placement, grpc_address=address, pool_socket=socket, other_pool_sockets=others
                )
                run = partial(serve_role, role, own, listener, front)
                children.append(Child(role, run, front))
        supervisor = Supervisor(children, partial(shutil.rmtree, folder, ignore_errors=True))
        gc.freeze()
        access = pick(AccessSettings, placement.options or {})
        try:
            supervisor.run(lambda: click.echo(banner(plan, placement.bundle, access)))
        finally:
            sockets.close()
            supervisor.stop(settings.drain)
