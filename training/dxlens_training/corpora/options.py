"""How to read a corpus, and the command-line options that say so."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import click

from dxlens.cli.options import encounter_column_options, note_column_options, option, take


@dataclass(frozen=True)
class CorpusOptions:
    """A column left as None goes by its usual name, and only `text` and a label are required."""

    top: int | None = None
    icd_version: str | None = None
    one_label: bool = False
    language: str = "en"
    encoding: str | None = None
    text_column: str = "text"
    id_column: str | None = None
    label_column: str | None = None
    labels_column: str | None = None
    patient_column: str | None = None
    split_column: str | None = None
    encounter_column: str | None = None
    type_column: str | None = None
    date_column: str | None = None
    age_column: str | None = None
    sex_column: str | None = None


_OPTIONS = [
    option("--top", type=click.IntRange(min=1), metavar="N", help="Keep the N commonest labels."),
    option(
        "--icd-version",
        type=click.Choice(["9", "10", "none"]),
        help="Keep the notes coded in this version. `none`: the labels are not ICD codes.",
    ),
    option("--one-label", is_flag=True, help="Keep each note's first label among the top ones."),
    option("--language", type=click.Choice(["en", "es"]), default="en", help="CodiEsp's text."),
    note_column_options,
    encounter_column_options,
    option("--label-column", metavar="NAME", help="A column with one label a note."),
    option("--labels-column", metavar="NAME", help="A column with several labels a note."),
    option("--patient-column", metavar="NAME", help="The column that identifies the patient."),
    option("--split-column", metavar="NAME", help="The column that says train, dev or test."),
]


def corpus_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options to a command, which gets them as one argument, `corpus_options`."""

    @functools.wraps(command)
    def gathered(**arguments: Any) -> None:
        chosen = take(arguments, CorpusOptions)
        command(corpus_options=chosen, **arguments)

    decorated: Callable[..., None] = gathered
    for add_option in reversed(_OPTIONS):
        decorated = add_option(decorated)
    return decorated
