"""`dxlens explain`: why the network gives a code, with no server."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dxlens.api.explanations import METHODS
from dxlens.api.statuses import SOME_NOTES_FAILED, error_of, status_of
from dxlens.cli import options
from dxlens.cli.options import option
from dxlens.errors import DxlensError, InvalidInputError, NotFoundError
from dxlens.explain.options import Options

if TYPE_CHECKING:
    from dxlens.api.notes import Note
    from dxlens.api.predictions import NoteError
    from dxlens.cli.bulk.cases import CaseReader
    from dxlens.cli.bulk.inputs import Input
    from dxlens.coder import Coder
    from dxlens.tabular.answers import CodingOptions

_DEFAULT = Options()


@click.command()
@click.argument("file", type=click.Path(allow_dash=True, path_type=Path))
@options.model_option
@option("--code", metavar="C", default="", help="Default: the best code that the network scores.")
@options.json_option
@option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="OUT",
    help="Also write a page that opens offline. It holds the note.",
)
@option(
    "--global",
    "overall",
    is_flag=True,
    help="For each code, the features that weigh most across the notes that it is suggested for.",
)
@option(
    "--features",
    type=click.IntRange(min=1),
    default=8,
    help="Features to list a method. One note's JSON has them all.",
)
@option(
    "--method",
    "methods",
    type=click.Choice(METHODS),
    multiple=True,
    default=METHODS,
    help="May be repeated.",
)
@option("--seed", default=_DEFAULT.seed, help="The same note and seed give the same result.")
@option("--steps", default=_DEFAULT.steps, help="Of Integrated Gradients.")
@option("--samples", default=_DEFAULT.samples, help="Of Gradient SHAP.")
@options.setting_option
@options.all_mentions_option
@options.note_column_options
def explain(
    file: Path,
    model: Path | None,
    code: str,
    as_json: bool,
    html: Path | None,
    overall: bool,
    features: int,
    **rest: Any,
) -> None:
    """Explain the network's answer for the note in FILE, and score the explanation.

    FILE is a document, `-` for standard input, or many notes as `dxlens predict` reads them.
    """
    from dxlens.cli.bulk.cases import CaseReader
    from dxlens.io.cases import NoteColumns
    from dxlens.io.private import check_not_input
    from dxlens.tabular.answers import CodingOptions

    chosen = Options(**{name: rest.pop(name) for name in Options.__struct_fields__})
    reader = CaseReader(options.take(rest, NoteColumns), rest.pop("encoding"))
    inputs = reader.find([file])
    rows: Iterable[Note | NoteError] = _notes_in(reader, inputs, CodingOptions(top_k=0, **rest))
    if html:
        check_not_input(html, (each.path for each in inputs))
        rows = _only_one(iter(rows), overall)

    from dxlens.coder import load
    from dxlens.explain.task import TaskMaker

    coder, notes = load(model), _Notes(rows)
    if code:
        TaskMaker.of(coder).find(code)
    if overall:
        _explain_codes(coder, notes, code, chosen, as_json, features)
    else:
        _explain_notes(coder, notes, code, chosen, as_json, features, html)
    for line in reader.skipped.lines():
        click.echo(line, err=True)
    notes.finish()


def _notes_in(
    reader: CaseReader, inputs: list[Input], chosen: CodingOptions
) -> Iterator[Note | NoteError]:
    from dxlens.api.encounters import EncounterRequest, notes_of
    from dxlens.api.predictions import NoteError

    for case, request in reader.requests(inputs, chosen):
        if not isinstance(request, EncounterRequest):
            yield request
        elif len(request.notes) == 1:
            yield from notes_of(request)
        else:
            cause = f"{case.place}: an explanation is of one note, not of an encounter."
            yield NoteError.of(request.id, InvalidInputError(cause))


class _Notes:
    """The good notes. A bad one is reported and counted, and the rest go on."""

    def __init__(self, rows: Iterable[Note | NoteError]) -> None:
        self._rows = rows
        self._count = self._failures = self._exit_code = 0

    def __iter__(self) -> Iterator[Note]:
        from dxlens.api.notes import Note

        for row in self._rows:
            self._count += 1
            if isinstance(row, Note):
                yield row
            else:
                self.fail(error_of(row.error.code, row.error.message))

    def fail(self, error: DxlensError, note_id: str = "") -> None:
        from dxlens.cli.display import printable

        click.echo(printable(f"Error: {note_id and f'{note_id}: '}{error}"), err=True)
        self._failures, self._exit_code = self._failures + 1, status_of(error).exit_code

    def finish(self) -> None:
        if self._failures:
            sys.exit(SOME_NOTES_FAILED if self._failures < self._count else self._exit_code)


def _only_one(rows: Iterator[Note | NoteError], overall: bool) -> list[Note | NoteError]:
    first = next(rows, None)
    if overall or first is None or next(rows, None) is not None:
        raise InvalidInputError("--html shows one note: give it a single note, without --global.")
    return [first]


def _explain_notes(
    coder: Coder,
    notes: _Notes,
    code: str,
    chosen: Options,
    as_json: bool,
    features: int,
    html: Path | None,
) -> None:
    import msgspec
    from rich.console import Console

    from dxlens.cli.explanation_display import show_explanation

    for note in notes:
        try:
            result = coder.explain(
                note.text,
                code=code,
                setting=note.setting,
                all_mentions=note.all_mentions,
                **msgspec.structs.asdict(chosen),
            )
        except NotFoundError as error:
            notes.fail(error, note.id)
            continue
        result.id = note.id
        if as_json:
            click.echo(msgspec.json.encode(result))
        else:
            show_explanation(Console(), note.text, result, features)
        if html:
            from dxlens.io.private import private_file
            from dxlens.web.explanation import render_explanation

            with private_file(html) as page:
                page.write(render_explanation(note.text, result).encode())


def _explain_codes(
    coder: Coder, notes: _Notes, code: str, chosen: Options, as_json: bool, features: int
) -> None:
    import msgspec
    from rich.console import Console

    from dxlens.cli.explanation_display import show_codes
    from dxlens.explain.explainer import Explainer
    from dxlens.explain.overall import Survey

    survey, errors = Survey(Explainer(coder), chosen, code), Console(stderr=True)
    with errors.status("Explaining") as status:
        for count, note in enumerate(notes, 1):
            status.update(f"Explaining note {count:,}")
            survey.add(note)
    results = survey.results(features)
    if not results:
        which = "That code is not" if code else "No code that the network scores is"
        click.echo(f"{which} suggested for any of the notes.", err=True)
    elif as_json:
        for result in results:
            click.echo(msgspec.json.encode(result))
    else:
        show_codes(Console(), results)
