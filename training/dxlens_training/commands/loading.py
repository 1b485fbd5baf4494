"""How `train` and `evaluate` read their data and their models."""

from dataclasses import replace
from pathlib import Path

import click

from dxlens.api.notes import SETTINGS, Setting
from dxlens.cli.options import option
from dxlens.errors import InvalidInputError
from dxlens.io.bundle import Bundle
from dxlens_training.corpora import Corpus, CorpusOptions, load_corpus

setting_option = option(
    "--setting",
    type=click.Choice(SETTINGS),
    default="inpatient",
    help="For the notes whose setting the data does not give.",
)


def bundle_at(name: str) -> Bundle:
    """`demo` names the model that ships, unless a folder is called so."""
    return Bundle(None if name == "demo" and not Path(name).exists() else name)


def for_model(options: CorpusOptions, icd_version: int | None) -> CorpusOptions:
    """The data is read in the model's own ICD version."""
    version = str(icd_version or "none")
    if options.icd_version not in (None, version):
        raise InvalidInputError(f"This model needs --icd-version {version}. Leave the option out.")
    return replace(options, icd_version=version)


def read_corpus(data: Path, options: CorpusOptions, setting: Setting) -> Corpus:
    corpus = load_corpus(data, options)
    for record in corpus.records:
        record.setting = record.setting or setting
    click.echo("\n".join(corpus.summary()), err=True)
    return corpus
