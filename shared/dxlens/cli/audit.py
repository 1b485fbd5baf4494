"""`dxlens audit`: compare the codes that were billed with what the notes support."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dxlens.api.statuses import SOME_NOTES_FAILED, status_of
from dxlens.cli import options
from dxlens.cli.options import option
from dxlens.errors import InvalidInputError

if TYPE_CHECKING:
    from dxlens.api.predictions import NoteError
    from dxlens.cli.audit_report import AuditReport
    from dxlens.coder import Coder
    from dxlens.io.cases import Case
    from dxlens.tabular.answers import Request


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="The report: a .csv or .xlsx file.",
)
@option("--billed-column", metavar="NAME", default="billed", help="The column of billed codes.")
@options.model_option
@options.setting_option
@options.patient_options
@options.note_column_options
@options.encounter_column_options
def audit(
    files: tuple[Path, ...], out: Path, model: Path | None, encoding: str | None, **chosen: Any
) -> None:
    """Say which billed codes in FILES are supported, unsupported, missing or too vague.

    A CSV, TSV, JSONL, Parquet or xlsx file holds a note or an encounter a row, with its codes in
    `billed`. The report has a row for each code, with its evidence.
    """
    from dxlens.cli.audit_report import COLUMNS, AuditReport
    from dxlens.cli.bulk.cases import CaseReader
    from dxlens.coder import load
    from dxlens.io.cases import NoteColumns
    from dxlens.io.private import check_not_input
    from dxlens.io.writer import write_csv, write_xlsx
    from dxlens.tabular.answers import CodingOptions

    ending = out.suffix.lower()
    if ending not in (".csv", ".xlsx"):
        raise InvalidInputError("--out must end in .csv or .xlsx.")
    reader = CaseReader(replace(options.take(chosen, NoteColumns), all_columns=True), encoding)
    inputs = reader.find(files)
    check_not_input(out, (file for each in inputs for file in (each.path, *each.files)))

    report = AuditReport()
    requests = reader.requests(inputs, CodingOptions(top_k=0, **chosen))
    rows = chain([COLUMNS], _rows(load(model), requests, report))
    if ending == ".csv":
        write_csv(out, rows)
    else:
        write_xlsx(out, {"Audit": rows, "By code": report.summary()})

    for line in (*reader.skipped.lines(), f"{out}: {report.headline()}"):
        click.echo(line, err=True)
    if report.errors:
        click.echo(
            f"Error: {report.errors:,} of {report.claims:,} claims could not be audited. "
            "Their rows say why.",
            err=True,
        )
        all_failed = report.errors == report.claims
        sys.exit(status_of(InvalidInputError()).exit_code if all_failed else SOME_NOTES_FAILED)


def _rows(
    coder: Coder, requests: Iterable[tuple[Case, Request | NoteError]], report: AuditReport
) -> Iterator[list[str]]:
    from dxlens.api.encounters import encounter_of, notes_of
    from dxlens.api.notes import Note
    from dxlens.api.predictions import NoteError
    from dxlens.tabular.answers import with_place

    for case, request in requests:
        if isinstance(request, NoteError):
            yield report.error_row(request)
        elif request.billed is None:
            error = InvalidInputError("No billed codes are given. Write [] if there are none.")
            yield report.error_row(with_place(NoteError.of(request.id, error), case))
        else:
            encounter = encounter_of(request) if isinstance(request, Note) else request
            answer = coder.predict_encounter(encounter)
            texts = {note.id: note.text for note in notes_of(encounter)}
            yield from report.rows(answer, texts, case.warning)
