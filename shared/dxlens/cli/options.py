"""Options that several commands share. Each option is also a `DXLENS_*` variable."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from dxlens.api.facts import MAX_AGE, SEXES

T = TypeVar("T")
Command = TypeVar("Command", bound=Callable[..., Any])


def option(flag: str, *names: str, **settings: Any) -> Callable[[Command], Command]:
    """`click.option`, with `--http-port` also read from `DXLENS_HTTP_PORT`."""
    variable = "DXLENS_" + flag.removeprefix("--").upper().replace("-", "_")
    return click.option(
        flag, *names, envvar=variable, show_envvar=True, show_default=True, **settings
    )


def model_option(command: Command) -> Command:
    return option(
        "--model",
        type=click.Path(path_type=Path),
        metavar="DIR",
        help="A bundle from `dxlens train`, or `demo`, which is the default.",
    )(command)


def json_option(command: Command) -> Command:
    return option("--json", "as_json", is_flag=True, help="Print JSON.")(command)


def all_mentions_option(command: Command) -> Command:
    return option(
        "--all-mentions",
        is_flag=True,
        help="Count negated and other such mentions, and skip the coding rules.",
    )(command)


def setting_option(command: Command) -> Command:
    return option(
        "--setting",
        type=click.Choice(["inpatient", "outpatient"]),
        help="For every note. Without it, what the input says, or else inpatient.",
    )(command)


def encoding_option(command: Command) -> Command:
    return option(
        "--encoding", help="The encoding of text files, if it is not UTF-8, UTF-16 or cp1252."
    )(command)


def note_column_options(command: Command) -> Command:
    text = option("--text-column", metavar="NAME", default="text", help="The column of notes.")
    ids = option("--id-column", metavar="NAME", help="The column of note ids, if it is not `id`.")
    return text(ids(encoding_option(command)))


def encounter_column_options(command: Command) -> Command:
    helps = {
        "--encounter-column": "Rows with the same value in this column are one encounter.",
        "--type-column": "The column of note types, such as admission or discharge.",
        "--date-column": "The column of dates, with the year first.",
        "--age-column": "The column of ages, in years.",
        "--sex-column": "The column of recorded sexes.",
    }
    for flag in reversed(helps):
        command = option(flag, metavar="NAME", help=helps[flag])(command)
    return command


def patient_options(command: Command) -> Command:
    """For the notes whose input does not say."""
    date = option(
        "--date",
        type=click.DateTime(["%Y-%m-%d"]),
        callback=lambda _context, _option, value: value and value.date().isoformat(),
        metavar="YYYY-MM-DD",
        help="The day of discharge or service, where the input has none. It picks the code set.",
    )
    age = option("--age", type=click.FloatRange(0, MAX_AGE), help="Where the input has none.")
    sex = option("--sex", type=click.Choice(SEXES), help="Where the input has none.")
    return date(age(sex(command)))


def take(arguments: dict[str, Any], kind: type[T]) -> T:
    """Build a dataclass from those of a command's arguments that are its fields."""
    names = [field.name for field in dataclasses.fields(kind)]  # type: ignore[arg-type]
    return kind(**{name: arguments.pop(name) for name in names if name in arguments})
