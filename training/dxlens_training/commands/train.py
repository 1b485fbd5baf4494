"""`dxlens train`: from labelled notes to a bundle."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from dxlens.cli.options import option
from dxlens_training.corpora import CorpusOptions, corpus_options, load_corpus
from dxlens_training.fitting.settings import TrainingSettings

PAPER_LABELS = 10


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@option(
    "--out",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Where the bundle goes. A bundle that is there is replaced once the new one is whole.",
)
@corpus_options
@option(
    "--preset",
    type=click.Choice(["default", "paper"]),
    default="default",
    help="`paper`: its ten labels, one a note, 250 TF-IDF terms, matching rule and network widths.",
)
@option("--all-mentions", is_flag=True, help="The labels count negated and other such mentions.")
@option(
    "--tables",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Your own rows for the tables of synonyms, cues and rules.",
)
@option("--refit", is_flag=True, help="Once the test split is scored, train again on every note.")
@option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Same seed, same bundle.")
@option(
    "--device", type=click.Choice(["cpu", "cuda"]), default="cpu", help="Where the network trains."
)
@click.option("--demo", is_flag=True, help="Mark the model and its answers as a demonstration.")
def train(data: Path, out: Path, corpus_options: CorpusOptions, **chosen: Any) -> None:
    """Train a model on labelled notes, and score it on held-out ones.

    DATA is a table (CSV, TSV, JSONL, Parquet or xlsx) with the columns `text` and `label` or
    `labels`, or a MIMIC-IV or CodiEsp folder.
    """
    from dxlens.bundle import CARD, Bundle
    from dxlens_training.evaluation.display import print_scores
    from dxlens_training.fitting.pipeline import train_bundle
    from dxlens_training.progress import progress_bars

    if chosen["preset"] == "paper":
        top = corpus_options.top or PAPER_LABELS
        corpus_options = replace(corpus_options, one_label=True, top=top)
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
