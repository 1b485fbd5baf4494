"""`Coder.predict_frame`: a pandas DataFrame of notes in, one of codes out."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from itertools import islice
from typing import Any

import pandas

from dxlens.api.facts import check_setting, check_stay
from dxlens.api.notes import Patient, check_options
from dxlens.api.predictions import NoteError
from dxlens.documents.reader_process import ReaderProcess
from dxlens.errors import InvalidInputError
from dxlens.io import flat
from dxlens.io.cases import NoteColumns, cases_of
from dxlens.io.rows import Row, cell_text
from dxlens.tabular.answers import CaseCoder, CodingOptions, answer_cases

_BATCH_CASES = 128
_DTYPES = {float: "float64", int: "Int64", bool: "boolean", str: "string"}
_ADVICE = "Name other columns with text_column and id_column."


def predict_frame(
    coder: CaseCoder, frame: pandas.DataFrame, keep: Sequence[str] | str = (), **chosen: Any
) -> pandas.DataFrame:
    """`chosen` holds fields of `NoteColumns` and `CodingOptions`."""
    if not isinstance(frame, pandas.DataFrame):
        raise InvalidInputError(
            f"predict_frame takes a pandas DataFrame, not a {type(frame).__name__}."
        )
    columns, options = _settings(chosen)
    keep = [keep] if isinstance(keep, str) else list(keep)
    header, wanted = [str(name) for name in frame.columns], columns.wanted("", keep, _ADVICE)
    try:
        if wanted.missing(header):
            raise wanted.not_found([header])
        positions = wanted.positions(header)
    except InvalidInputError as error:
        raise InvalidInputError(f"Cannot read the frame: {error}") from None

    cases = cases_of(lambda: _rows(frame, positions), columns, "")
    sources: list[int] = []
    rows: list[flat.FlatRow] = []
    failures = 0
    reader = ReaderProcess()
    while batch := list(islice(cases, _BATCH_CASES)):
        answers = answer_cases(coder, batch, options, reader)
        for case, (_, result) in zip(batch, answers, strict=True):
            rows += flat.flat_rows(result)
            source = int(case.rows[0].place.removeprefix("row "))
            sources += [source] * (len(rows) - len(sources))
            failures += isinstance(result, NoteError)
    if failures:
        warnings.warn(f"{failures:,} could not be coded. See the `error` column.", stacklevel=3)

    # Taken from the frame and not from the answers, so that they keep their types and will join.
    id_names = (columns.encounter_column, columns.id_column, "id", "note_id")
    id_position = next((positions[name] for name in id_names if name in positions), None)
    ids = frame.index.to_flat_index() if id_position is None else frame.iloc[:, id_position]
    table = {"id": ids.array.take(sources)}
    table |= {
        flat.kept_column_name(n): frame.iloc[:, positions[n]].array.take(sources) for n in keep
    }
    for position, (name, kind) in enumerate(flat.COLUMNS.items()):
        table[name] = pandas.array([row[position] for row in rows], dtype=_DTYPES[kind])
    return pandas.DataFrame(table)


def _settings(chosen: dict[str, Any]) -> tuple[NoteColumns, CodingOptions]:
    of_columns = {f.name: chosen.pop(f.name) for f in fields(NoteColumns) if f.name in chosen}
    if unknown := chosen.keys() - {field.name for field in fields(CodingOptions)}:
        raise InvalidInputError(f"predict_frame has no option {', '.join(sorted(unknown))}.")
    # Only suggested codes get a row, so no others need be ranked.
    options = replace(CodingOptions(**chosen), top_k=0)
    options = replace(options, date=str(options.date)[:10]) if options.date else options
    check_setting(options.setting or "inpatient")
    check_options(0, None, options.min_probability)
    check_stay(Patient(options.age, options.sex), None, options.date)
    return NoteColumns(**of_columns), options


def _rows(frame: pandas.DataFrame, positions: dict[str, int]) -> Iterator[Row]:
    columns = [frame.iloc[:, position] for position in positions.values()]
    values = [column.astype(object).where(column.notna(), None) for column in columns]
    for number, row in enumerate(zip(*values, strict=True)):
        cells = (cell_text(value.tolist() if hasattr(value, "tolist") else value) for value in row)
        yield Row(f"row {number}", dict(zip(positions, cells, strict=True)))
