"""The settings of `dxlens serve`. Each field is an option and a `DXLENS_*` variable."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import click
import msgspec

from dxlens.api.loopback import is_loopback
from dxlens.cli.options import Command, option

S = TypeVar("S", bound=msgspec.Struct)

DEMO_NAME = "demo"
_PORT = click.IntRange(1, 65535)
_COUNT = click.IntRange(1)
_SECONDS = click.FloatRange(0, 86_400 * 365, min_open=True)
_DAYS = click.FloatRange(0, 36_500)
_PEM = click.Path(exists=True, dir_okay=False)


def _option(text: str, kind: Any = None, metavar: str | None = None) -> dict[str, Any]:
    return {"help": text, "type": kind, "metavar": metavar}


def _address(role: str) -> dict[str, Any]:
    return _option(f"Where a gateway finds the {role} service.", metavar="HOST:PORT[,...]")


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    model: Annotated[
        str | None, _option("A bundle, or `demo`. On loopback the demo is the default.", str, "DIR")
    ] = None
    host: Annotated[str, _option("The address to listen on.")] = "127.0.0.1"
    http_port: Annotated[int, _option("HTTP, with probes and metrics.", _PORT, "N")] = 8080
    grpc_port: Annotated[int, _option("gRPC, with health and reflection.", _PORT, "N")] = 50051
    state: Annotated[
        str | None,
        _option("Jobs, reviews, audit log. Default: ~/.local/state/dxlens/HTTP_PORT.", str, "DIR"),
    ] = None
    processes: Annotated[
        int | None, _option("Processes of the gateway or ROLE. Default: one a core.", _COUNT, "N")
    ] = None
    warm_up: Annotated[
        int, _option("Common conditions to code before it is ready.", click.IntRange(0), "N")
    ] = 3000

    redis: Annotated[str | None, _option("Keep the jobs and their queue in Redis.", str, "URL")] = (
        None
    )
    workers: Annotated[int, _option("Explanation workers, with --redis.", _COUNT, "N")] = 1
    job_capacity: Annotated[int, _option("Unfinished jobs, before 429.", _COUNT, "N")] = 256
    job_ttl: Annotated[float, _option("How long a job is kept.", _SECONDS, "SECONDS")] = 3600

    database: Annotated[
        str | None,
        _option("Keep reviews in PostgreSQL. Default: SQLite in the state folder.", str, "URL"),
    ] = None
    review_days: Annotated[
        float, _option("Days that a review is kept after its export. 0: for ever.", _DAYS, "DAYS")
    ] = 30

    featurizer_address: Annotated[str | None, _address("featurizer")] = None
    pdd_address: Annotated[str | None, _address("pdd")] = None
    multirescnn_address: Annotated[str | None, _address("multirescnn")] = None
    explainer_address: Annotated[str | None, _address("explainer")] = None

    secret: Annotated[
        str | None, _option("Guards inner services, and jobs in Redis. 16 characters or more.")
    ] = None
    tls_cert: Annotated[str | None, _option("Serve TLS with this certificate chain.", _PEM)] = None
    tls_key: Annotated[str | None, _option("Its private key.", _PEM)] = None
    tls_ca: Annotated[
        str | None, _option("Call inner services over TLS, trusting this authority.", _PEM)
    ] = None
    tls_client_ca: Annotated[
        str | None, _option("Inner services ask for a certificate from this authority.", _PEM)
    ] = None

    timeout: Annotated[float, _option("The longest deadline of a call.", _SECONDS, "SECONDS")] = 60
    max_calls: Annotated[int, _option("Open calls a process, before 429.", _COUNT, "N")] = 512
    drain: Annotated[float, _option("Time for open calls on SIGTERM.", _SECONDS, "SECONDS")] = 20
    connection_age: Annotated[
        float, _option("Callers reconnect, and find new replicas, after this.", _SECONDS, "SECONDS")
    ] = 30
    log_level: Annotated[
        str, _option("debug logs every call.", click.Choice(["debug", "info", "warning", "error"]))
    ] = "info"

    @property
    def bundle_path(self) -> Path | None:
        return None if self.model in (None, DEMO_NAME) else Path(self.model or "")

    @property
    def on_loopback(self) -> bool:
        return is_loopback(self.host)

    @property
    def state_folder(self) -> Path:
        """Named after the port, so that instances stay apart and each finds its own again."""
        if self.state:
            return Path(self.state)
        home = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
        return Path(home) / "dxlens" / str(self.http_port)

    @property
    def secret_file(self) -> Path:
        """Without `--secret`, the secret that encrypts jobs in Redis."""
        return self.state_folder / "secret"


def join_address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def settings_options(command: Command) -> Command:
    """Add an option for each field of `Settings`, under the field's name."""
    for field in reversed(msgspec.structs.fields(Settings)):
        details = Settings.__annotations__[field.name].__metadata__[0]
        flag = "--" + field.name.replace("_", "-")
        command = option(flag, default=field.default, **details)(command)
    return command


def pick(kind: type[S], options: Mapping[str, Any]) -> S:
    return kind(**{name: options[name] for name in kind.__struct_fields__})


def from_environment(add_options: Callable[[Any], Any]) -> dict[str, Any]:
    """The options' values when there is no command line, as under `bentoml serve`."""
    return add_options(click.Command("serve")).make_context("serve", []).params
