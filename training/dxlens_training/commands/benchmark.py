"""`dxlens benchmark`: the paper's study, on your notes."""

import os
from pathlib import Path
from typing import Any

import click

from dxlens.cli.options import option
from dxlens.errors import InvalidInputError
from dxlens_training.commands import options
from dxlens_training.corpora import CorpusOptions, corpus_options, load_corpus
from dxlens_training.study.settings import StudySettings


@click.command()
@options.data_argument
@option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where the report and its CSV files go. Run the same command again to resume.",
)
@corpus_options
@option(
    "--preset",
    type=click.Choice(["default", "paper"]),
    default="default",
    help="`paper`: the networks' full widths, which want a GPU.",
)
@options.labelled_mentions_option
@option(
    "--epochs",
    type=click.IntRange(min=1),
    default=StudySettings.epochs,
    help="The most that a network trains for.",
)
@option(
    "--explained",
    type=click.IntRange(min=1),
    default=StudySettings.explained,
    help="How many test notes of each code to explain.",
)
@options.seed_option
@options.device_option
@option(
    "--topic-endpoint",
    metavar="URL",
    help="An OpenAI-compatible API to name the topics. It is sent their top terms only. "
    "Its key is read from DXLENS_TOPIC_KEY.",
)
@option("--topic-model", metavar="NAME", help="The model to ask at that endpoint.")
def benchmark(
    data: Path,
    out: Path,
    corpus_options: CorpusOptions,
    topic_endpoint: str | None,
    topic_model: str | None,
    **chosen: Any,
) -> None:
    """Run the study of Zhou et al. (2025) on labelled notes, and write a report.

    DATA is what `dxlens train` takes. As in the paper, a note has one label: its first among the
    ten commonest, or among the --top N.
    """
    if bool(topic_endpoint) != bool(topic_model):
        raise InvalidInputError("--topic-endpoint and --topic-model go together.")

    from dxlens_training.progress import progress_bars
    from dxlens_training.study.report import REPORT, check_destination, write_report
    from dxlens_training.study.run import run_study
    from dxlens_training.study.topic_names import Endpoint

    check_destination(out)
    corpus = load_corpus(data, options.as_in_the_paper(corpus_options))
    click.echo("\n".join(corpus.summary()), err=True)
    chosen["all_mentions"] |= corpus.labels_every_mention
    endpoint = None
    if topic_endpoint and topic_model:
        endpoint = Endpoint(topic_endpoint, topic_model, os.environ.get("DXLENS_TOPIC_KEY", ""))
    with progress_bars() as progress:
        study = run_study(corpus, out, StudySettings(**chosen), progress, endpoint)
    for claim, verdict, *_ in write_report(study, out)["claims"].rows:
        click.echo(f"{verdict:<13} {claim}")
    click.echo(f"The report is {out / REPORT}.")
