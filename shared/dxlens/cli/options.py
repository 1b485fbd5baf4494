"""Options that several commands share. Each option is also a `DXLENS_*` variable."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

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
        help="A bundle from `dxlens train`. Without it, the demo model.",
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
        default="inpatient",
        help="Uncertain diagnoses are coded for inpatients only.",
    )(command)


def encoding_option(command: Command) -> Command:
    return option(
        "--encoding", help="The encoding of text files, if it is not UTF-8, UTF-16 or cp1252."
    )(command)


def note_column_options(command: Command) -> Command:
    text = option("--text-column", metavar="NAME", default="text", help="The column of notes.")
    ids = option("--id-column", metavar="NAME", help="The column of note ids, if it is not `id`.")
    return text(ids(encoding_option(command)))
