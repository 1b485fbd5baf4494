"""`dxlens extend`: give a trained model new synonyms, cues and rules."""

from pathlib import Path

import click

from dxlens.cli.options import model_option
from dxlens_training.commands import options


@click.command()
@model_option
@options.tables_option
@options.bundle_out_option
def extend(model: Path | None, tables: Path | None, out: Path) -> None:
    """Give a model your own rows for the tables of wording, cues and rules, without training it."""
    from dxlens.io.bundle import Bundle
    from dxlens_training.icd.extension import extend_bundle, has_own_tables

    bundle = Bundle(model)
    extend_bundle(bundle, tables, out)
    if has_own_tables(bundle):
        click.echo(f"The rows in {tables} take the place of those that the model had.", err=True)
    click.echo(f"Wrote model {Bundle(out).version} to {out}, from model {bundle.version}.")
