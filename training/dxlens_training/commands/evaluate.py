"""`dxlens evaluate`: how well a model does on labelled notes."""

from pathlib import Path

import click

from dxlens.api.notes import Setting
from dxlens.cli.options import all_mentions_option, json_option, model_option, option
from dxlens.errors import InvalidInputError
from dxlens_training.commands import options
from dxlens_training.commands.loading import bundle_at, for_model, read_corpus, setting_option
from dxlens_training.corpora import CorpusOptions, corpus_options


@click.command()
@options.data_argument
@model_option
@option("--against", metavar="MODEL", help="A second model to score on the same notes, or `demo`.")
@corpus_options
@setting_option
@all_mentions_option
@option("--split", type=click.Choice(["train", "dev", "test"]), help="Score only this split.")
@option(
    "--errors",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write each wrong and missed code with its evidence, as CSV, xlsx or Parquet.",
)
@option("--codes", type=click.IntRange(min=0), default=30, help="Rows of codes and of changes.")
@json_option
def evaluate(
    data: Path,
    model: Path | None,
    against: str | None,
    corpus_options: CorpusOptions,
    setting: Setting,
    all_mentions: bool,
    split: str | None,
    errors: Path | None,
    codes: int,
    as_json: bool,
) -> None:
    """Score a model on labelled notes: its answers, each note model, each rule and each code.

    DATA is read as `dxlens train` reads it. Notes that the model trained on are left out, and so
    are their patients' other notes.
    """
    import msgspec

    from dxlens.coder import Coder, load
    from dxlens_training.evaluation import display
    from dxlens_training.evaluation.comparison import compare
    from dxlens_training.evaluation.errors import check_errors_file, write_errors
    from dxlens_training.evaluation.outcomes import outcomes_of
    from dxlens_training.evaluation.scoring import score_outcomes
    from dxlens_training.evaluation.seen import choose_notes
    from dxlens_training.progress import counter, progress_bars

    if errors:
        check_errors_file(errors, data)
    coders = [load(model), *([Coder(bundle_at(against))] if against else [])]
    code_set = coders[0].composer.code_set
    if coders[-1].composer.code_set.icd_version != code_set.icd_version:
        raise InvalidInputError("The two models do not use the same kind of label or ICD version.")
    corpus = read_corpus(data, for_model(corpus_options, code_set.icd_version), setting)
    only = list(corpus.label_counts()) if corpus_options.top else None
    all_mentions |= corpus.labels_every_mention
    records, held_out, remarks = choose_notes(corpus, split, [each.bundle for each in coders])
    for remark in remarks:
        click.echo(remark, err=True)
    with progress_bars() as progress:
        advance = counter(progress, f"Scoring {len(records):,} notes", len(records) * len(coders))
        outcomes = [list(outcomes_of(c, records, all_mentions, only, advance)) for c in coders]
    report = score_outcomes(coders[0], outcomes[0], all_mentions, only)
    report.held_out = held_out
    if against:
        report.comparison = compare(report, outcomes[0], outcomes[1], coders[1].bundle.version)
    if errors:
        write_errors(errors, outcomes[0], code_set)
        click.echo(f"Wrote the errors to {errors}. It quotes the notes.", err=True)
    if as_json:
        click.echo(msgspec.json.encode(report))
    else:
        display.print_scores(report)
        display.print_comparison(report, codes)
        display.print_rules(report)
        display.print_codes(report, codes)
