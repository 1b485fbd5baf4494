"""`dxlens explain`: why a code is suggested or withheld, with no server."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from dxlens.api.encounters import EncounterRequest, notes_of
from dxlens.api.explanations import METHODS, NOTE_FIELDS
from dxlens.api.statuses import SOME_NOTES_FAILED, error_of, status_of
from dxlens.cli import options
from dxlens.cli.options import option
from dxlens.errors import DxlensError, InvalidInputError, NotFoundError
from dxlens.explain.options import Options

if TYPE_CHECKING:
    from dxlens.api.predictions import NoteError
    from dxlens.coder import Coder
    from dxlens.tabular.answers import Request

_DEFAULT = Options()


@click.command()
@click.argument("file", type=click.Path(allow_dash=True, path_type=Path))
@options.model_option
@option("--code", metavar="C", default="", help="Default: the first suggested code.")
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
@option(
    "--min-probability",
    type=click.FloatRange(0, 1),
    help="As for `dxlens predict`: a code that is less likely to be billed is withheld.",
)
@options.setting_option
@options.patient_options
@options.all_mentions_option
@options.note_column_options
@options.encounter_column_options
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
    """Explain why a code is suggested or withheld for the note in FILE.

    FILE is a document, `-` for standard input, or many notes and encounters as `dxlens predict`
    reads them.
    """
    from dxlens.cli.bulk.cases import CaseReader
    from dxlens.io.cases import NoteColumns
    from dxlens.io.private import check_not_input
    from dxlens.tabular.answers import CodingOptions

    chosen = Options(**{name: rest.pop(name) for name in Options.__struct_fields__})
    reader = CaseReader(options.take(rest, NoteColumns), rest.pop("encoding"))
    inputs = reader.find([file])
    cases = reader.requests(inputs, CodingOptions(top_k=0, **rest))
    rows: Iterator[Request | NoteError] = (request for _, request in cases)
    if html:
        check_not_input(html, (each.path for each in inputs))
        rows = iter([_only_one(rows, overall)])

    from dxlens.coder import load
    from dxlens.explain.preparation import find_code

    coder, requests = load(model), _Requests(rows)
    if code:
        find_code(coder.composer.code_set, code)
    if overall:
        _explain_codes(coder, requests, code, chosen, as_json, features)
    else:
        _explain_each(coder, requests, code, chosen, as_json, features, html)
    for line in reader.skipped.lines():
        click.echo(line, err=True)
    requests.finish()


class _Requests:
    """The good notes and encounters. A bad one is reported and counted, and the rest go on."""

    def __init__(self, rows: Iterable[Request | NoteError]) -> None:
        self._rows = rows
        self._count = self._failures = self._exit_code = 0

    def __iter__(self) -> Iterator[Request]:
        from dxlens.api.predictions import NoteError

        for row in self._rows:
            self._count += 1
            if isinstance(row, NoteError):
                self.fail(error_of(row.error.code, row.error.message))
            else:
                yield row

    def fail(self, error: DxlensError, note_id: str = "") -> None:
        from dxlens.cli.display import printable

        click.echo(printable(f"Error: {note_id and f'{note_id}: '}{error}"), err=True)
        self._failures, self._exit_code = self._failures + 1, status_of(error).exit_code

    def finish(self) -> None:
        if self._failures:
            sys.exit(SOME_NOTES_FAILED if self._failures < self._count else self._exit_code)


def _only_one(rows: Iterator[Request | NoteError], overall: bool) -> Request | NoteError:
    first, second = next(rows, None), next(rows, None)
    if overall or first is None or second is not None:
        raise InvalidInputError(
            "--html shows one note: give it a single note or encounter, without --global."
        )
    return first


def _explain_each(
    coder: Coder,
    requests: _Requests,
    code: str,
    chosen: Options,
    as_json: bool,
    features: int,
    html: Path | None,
) -> None:
    from rich.console import Console

    from dxlens.cli.explanation_display import show_explanation

    for request in requests:
        fields: dict[str, Any]
        if isinstance(request, EncounterRequest):
            fields = {"text": "", "encounter": request}
            texts = {note.id: note.text for note in notes_of(request)}
        else:
            fields = {name: getattr(request, name) for name in NOTE_FIELDS}
            texts = {"": request.text}
        try:
            result = coder.explain(code=code, **fields, **msgspec.structs.asdict(chosen))
        except (NotFoundError, InvalidInputError) as error:
            requests.fail(error, request.id)
            continue
        result.id = request.id
        if as_json:
            click.echo(msgspec.json.encode(result))
        else:
            show_explanation(Console(), texts, result, features)
        if html:
            from dxlens.io.private import private_file
            from dxlens.web.explanation import render_explanation

            with private_file(html) as page:
                page.write(render_explanation(texts, result).encode())


def _explain_codes(
    coder: Coder, requests: _Requests, code: str, chosen: Options, as_json: bool, features: int
) -> None:
    from rich.console import Console

    from dxlens.cli.explanation_display import show_codes
    from dxlens.explain.overall import GlobalExplainer

    explainer, errors = GlobalExplainer(coder, chosen, code), Console(stderr=True)
    notes = (
        note
        for request in requests
        for note in (notes_of(request) if isinstance(request, EncounterRequest) else [request])
    )
    with errors.status("Explaining") as status:
        for count, note in enumerate(notes, 1):
            status.update(f"Explaining note {count:,}")
            explainer.add(note)
    results = explainer.results(features)
    if not results:
        which = "That code is not both scored and" if code else "No code that the network scores is"
        click.echo(f"{which} suggested for any of the notes.", err=True)
    elif as_json:
        for result in results:
            click.echo(msgspec.json.encode(result))
    else:
        show_codes(Console(), results)
