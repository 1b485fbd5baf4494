"""`dxlens serve`."""

from typing import Any

import click

from dxlens.cli.options import option
from dxlens_services.gateway.auth.settings import access_options
from dxlens_services.launcher.roles import ROLES
from dxlens_services.runtime.settings import settings_options


@click.command()
@click.argument("role", required=False, type=click.Choice(list(ROLES)), metavar="[ROLE]")
@option("--split", is_flag=True, help="Run each service as a process of its own, over gRPC.")
@settings_options
@access_options
def serve(role: str | None, split: bool, **options: Any) -> None:
    """Serve predictions and explanations over HTTP and gRPC.

    Runs everything, or one ROLE: gateway, featurizer, pdd, multirescnn, explainer or worker.
    """
    from dxlens_services.launcher.launch import launch

    launch(role, split, options)
