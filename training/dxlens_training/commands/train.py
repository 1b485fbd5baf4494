"""`dxlens train`: from labelled notes to a bundle."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from dxlens.api.notes import Setting
from dxlens.cli.options import option
from dxlens.errors import InvalidInputError
from dxlens_training.commands import options
from dxlens_training.commands.loading import bundle_at, for_model, read_corpus, setting_option
from dxlens_training.corpora import CorpusOptions, corpus_options
from dxlens_training.fitting.settings import TrainingSettings

_CHANGES_SHOWN = 10


@click.command()
@options.data_argument
@options.bundle_out_option
@option(
    "--from",
    "start",
    metavar="MODEL",
    help="Keep this model, or `demo`, and only teach its decision what the notes bill.",
)
@corpus_options
@setting_option
@option(
    "--preset",
    type=click.Choice(["default", "paper"]),
    default="default",
    help="`paper`: its ten labels, one a note, 250 TF-IDF terms, matching rule and network widths.",
)
@options.labelled_mentions_option
@options.tables_option
@click.option(
    "--refit/--no-refit",
    default=None,
    envvar="DXLENS_REFIT",
    show_envvar=True,
    help="Once the test split is scored, train again on every note. Where the data names no test "
    "split, this is the default for plain labels, one a note, and with --from.",
)
@options.seed_option
@options.device_option
@click.option("--demo", is_flag=True, help="Mark the model and its answers as a demonstration.")
def train(
    data: Path,
    out: Path,
    start: str | None,
    corpus_options: CorpusOptions,
    setting: Setting,
    refit: bool | None,
    **chosen: Any,
) -> None:
    """Train a model on labelled notes, and score it on held-out ones.

    DATA is a table (CSV, TSV, JSONL, Parquet or xlsx) with the columns `text` and `label` or
    `labels`, a file of reviews, or a MIMIC-IV or CodiEsp folder.
    """
    from dxlens.coding.decision.site import Site
    from dxlens.coding.predictor import Predictor
    from dxlens.io.bundle import CARD, Bundle
    from dxlens_training.decision.adapting import adapt_bundle
    from dxlens_training.decision.card import site_summary
    from dxlens_training.evaluation.display import print_comparison, print_scores
    from dxlens_training.fitting.pipeline import check_writable, train_bundle
    from dxlens_training.progress import progress_bars

    if chosen["preset"] == "paper":
        corpus_options = options.as_in_the_paper(corpus_options)
    settings = TrainingSettings(top=corpus_options.top, **chosen)
    if start is None:
        corpus = read_corpus(data, corpus_options, setting)
        if refit is None:
            refit = corpus.sorts_notes and not corpus.test_is_given and settings.preset == "default"
        with progress_bars() as progress:
            report = train_bundle(corpus, out, replace(settings, refit=refit), progress)
    else:
        _check_applies_to_the_decision(settings)
        check_writable(out)
        bundle = bundle_at(start)
        icd_version = Predictor(bundle).composer.code_set.icd_version
        corpus = read_corpus(data, for_model(corpus_options, icd_version), setting)
        only = list(corpus.label_counts()) if settings.top else None
        refit = not corpus.test_is_given if refit is None else refit
        with progress_bars() as progress:
            report = adapt_bundle(bundle, corpus, out, progress, refit=refit, only=only)
    if report:
        print_scores(report)
        print_comparison(report, _CHANGES_SHOWN)
    else:
        click.echo("Not scored: no test note carries a label that the model learned.")
    written = Bundle(out)
    if (site := Site.load(written)).encounters:
        click.echo("\n".join(site_summary(site)))
    click.echo(f"Wrote model {written.version} to {out}. Its card is {out / CARD}.")


def _check_applies_to_the_decision(settings: TrainingSettings) -> None:
    default = TrainingSettings()
    for name in ("preset", "all_mentions", "tables", "demo"):
        if getattr(settings, name) != getattr(default, name):
            flag = name.replace("_", "-")
            raise InvalidInputError(f"--from keeps the note models and tables, so drop --{flag}.")
