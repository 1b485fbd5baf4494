"""`dxlens terminology`: compile ICD-10-CM's official files, to load a new year's codes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from dxlens.cli.options import Command, option


def _file(flag: str, description: str, **settings: Any) -> Callable[[Command], Command]:
    kind = click.Path(exists=True, dir_okay=False, path_type=Path)
    return option(flag, type=kind, metavar="FILE", help=description, **settings)


@click.group()
def terminology() -> None:
    """Build the code sets and wording from the files that NCHS publishes."""


@terminology.command()
@_file("--tabular", "The tabular list, in XML. Without it, that of simple-icd-10-cm.")
@_file(
    "--addenda", "A later year's order addenda. Give one for each year, in order.", multiple=True
)
@_file("--index", "The Alphabetic Index, in XML or CSV.", required=True)
@_file("--older-index", "An Index in XML, to fill in what a CSV one lacks.")
@_file("--drugs", "The Table of Drugs and Chemicals, in XML.", required=True)
@_file("--neoplasms", "The Table of Neoplasms, in XML.", required=True)
@_file("--external-causes", "The External Cause Index, in XML.", required=True)
@_file("--poa", "CMS's list of the codes that are exempt from POA reporting.", required=True)
@option(
    "--out",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Where the terminology goes. An earlier build there is replaced.",
)
def build(out: Path, **files: Any) -> None:
    """Compile the official files, plain or gzipped. Earlier releases are kept."""
    from dxlens_training.icd.building import OfficialFiles, build_terminology

    manifest = build_terminology(OfficialFiles(**files), out)
    click.echo(f"Wrote the releases {', '.join(manifest.releases)} to {out}.")
    click.echo(f"To use them, set DXLENS_TERMINOLOGY={out.resolve()} for every dxlens process.")
