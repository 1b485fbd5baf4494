"""What several training commands share."""

from dataclasses import replace
from pathlib import Path

import click

from dxlens.cli.options import option
from dxlens_training.corpora import CorpusOptions

_PAPER_LABELS = 10

data_argument = click.argument("data", type=click.Path(exists=True, path_type=Path))
bundle_out_option = option(
    "--out",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Where the bundle goes. A bundle that is there is replaced once the new one is whole.",
)
tables_option = option(
    "--tables",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="All your own rows for the tables of synonyms, cues and rules.",
)
labelled_mentions_option = option(
    "--all-mentions", is_flag=True, help="The labels count negated and other such mentions."
)
seed_option = option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Same seed, same result."
)
device_option = option(
    "--device", type=click.Choice(["cpu", "cuda"]), default="cpu", help="Where networks train."
)


def as_in_the_paper(options: CorpusOptions) -> CorpusOptions:
    """A note has one label: its first among the commonest."""
    return replace(options, one_label=True, top=options.top or _PAPER_LABELS)
