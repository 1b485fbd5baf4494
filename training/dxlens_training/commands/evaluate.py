"""`dxlens evaluate`: how well a model does on labelled notes."""

from dataclasses import replace
from pathlib import Path

import click

from dxlens.cli.options import all_mentions_option, json_option, model_option, option
from dxlens.errors import InvalidInputError
from dxlens_training.commands import options
from dxlens_training.corpora import CorpusOptions, corpus_options, load_corpus


@click.command()
@options.data_argument
@model_option
@corpus_options
@all_mentions_option
@option("--split", type=click.Choice(["train", "dev", "test"]), help="Score only this split.")
@option("--codes", type=click.IntRange(min=0), default=30, help="Rows in the table of codes.")
@json_option
def evaluate(
    data: Path,
    model: Path | None,
    corpus_options: CorpusOptions,
    all_mentions: bool,
    split: str | None,
    codes: int,
    as_json: bool,
) -> None:
    """Score a model on labelled notes: the blend, each model alone, and each code.

    DATA is read as `dxlens train` reads it. Notes that the model trained on are left out, and so
    are their patients' other notes.
    """
    import msgspec

    from dxlens.coder import load
    from dxlens.terminology.code_set import CodeSet
    from dxlens_training.evaluation.display import print_codes, print_scores
    from dxlens_training.evaluation.scoring import evaluate_records
    from dxlens_training.evaluation.seen import choose_notes
    from dxlens_training.progress import counter, progress_bars

    coder = load(model)
    version = str(CodeSet.load(coder.bundle).icd_version or "none")
    if corpus_options.icd_version not in (None, version):
        raise InvalidInputError(f"This model needs --icd-version {version}. Leave the option out.")
    corpus = load_corpus(data, replace(corpus_options, icd_version=version))
    only = list(corpus.label_counts()) if corpus_options.top else None
    choice = choose_notes(corpus, split, coder.bundle)
    records = choice.records
    click.echo("\n".join([*corpus.summary(), *choice.remarks]), err=True)
    with progress_bars() as progress:
        advance = counter(progress, f"Scoring {len(records):,} notes", len(records))
        all_mentions |= corpus.labels_every_mention
        report = evaluate_records(coder, records, all_mentions, only, advance)
    report.held_out = choice.held_out
    if as_json:
        click.echo(msgspec.json.encode(report))
    else:
        print_scores(report)
        print_codes(report, codes)
