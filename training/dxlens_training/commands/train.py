"""`dxlens train`: from labelled notes to a bundle."""

from pathlib import Path
from typing import Any

import click

from dxlens.cli.options import option
from dxlens_training.commands import options
from dxlens_training.corpora import CorpusOptions, corpus_options, load_corpus
from dxlens_training.fitting.settings import TrainingSettings


@click.command()
@options.data_argument
@options.bundle_out_option
@corpus_options
@option(
    "--preset",
    type=click.Choice(["default", "paper"]),
    default="default",
    help="`paper`: its ten labels, one a note, 250 TF-IDF terms, matching rule and network widths.",
)
@options.labelled_mentions_option
@options.tables_option
@option("--refit", is_flag=True, help="Once the test split is scored, train again on every note.")
@options.seed_option
@options.device_option
@click.option("--demo", is_flag=True, help="Mark the model and its answers as a demonstration.")
def train(data: Path, out: Path, corpus_options: CorpusOptions, **chosen: Any) -> None:
    """Train a model on labelled notes, and score it on held-out ones.

    DATA is a table (CSV, TSV, JSONL, Parquet or xlsx) with the columns `text` and `label` or
    `labels`, or a MIMIC-IV or CodiEsp folder.
    """
    from dxlens.io.bundle import CARD, Bundle
    from dxlens_training.evaluation.display import print_scores
    from dxlens_training.fitting.pipeline import train_bundle
    from dxlens_training.progress import progress_bars

    if chosen["preset"] == "paper":
        corpus_options = options.as_in_the_paper(corpus_options)
    corpus = load_corpus(data, corpus_options)
    click.echo("\n".join(corpus.summary()), err=True)
    with progress_bars() as progress:
        settings = TrainingSettings(top=corpus_options.top, **chosen)
        report = train_bundle(corpus, out, settings, progress)
    if report:
        print_scores(report)
    else:
        click.echo("Not scored: no test note carries a label that the model learned.")
    click.echo(f"Wrote model {Bundle(out).version} to {out}. Its card is {out / CARD}.")
