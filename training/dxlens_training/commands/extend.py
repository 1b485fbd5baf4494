"""`dxlens extend`: give a trained model new synonyms, cues and rules."""

from pathlib import Path

import click

from dxlens.cli.options import model_option, option


@click.command()
@model_option
@option(
    "--tables",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="All your own rows for the tables of synonyms, cues and rules.",
)
@option(
    "--out",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Where the bundle goes. A bundle that is there is replaced once the new one is whole.",
)
def extend(model: Path | None, tables: Path | None, out: Path) -> None:
    """Rebuild a model's code set, wording, cues and rules, without training it again.

    They are made from the installed ICD release, the built-in tables and those in --tables.
    """
    from dxlens.bundle import Bundle
    from dxlens_training.icd.extension import extend_bundle, has_own_tables

    bundle = Bundle(model)
    extend_bundle(bundle, tables, out)
    if has_own_tables(bundle):
        click.echo(f"The rows in {tables} take the place of those that the model had.", err=True)
    click.echo(f"Wrote model {Bundle(out).version} to {out}, from model {bundle.version}.")
