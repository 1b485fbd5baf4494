"""Reads a file of encounters, with the verdicts that a downloaded or exported one carries."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from io import BytesIO
from itertools import islice

import msgspec

from dxlens.api.reviews import ImportQuery, NewReview, Verdict
from dxlens.api.validation import invalid
from dxlens.errors import InvalidInputError, TooLargeError
from dxlens.io.cases import Case, NoteColumns, cases_of, encounter_of_case
from dxlens.io.cells import parse_codes
from dxlens.io.reader import JSON_LINES, read_rows_from
from dxlens.io.rows import Nested, Row

MAX_IMPORTED_ROWS = 10_000
_VERDICT_COLUMNS: dict[str, Verdict] = {
    "labels": "accepted",
    "undecided": "undecided",
    "rejected": "rejected",
}
_ENCOUNTER_COLUMNS = ("encounter_id", "encounter", "hadm_id")
_ADVICE = "Call the column of the notes `text`."


def read_reviews(
    content: bytes, query: ImportQuery, icd_version: int | None
) -> Iterator[tuple[str, Callable[[], NewReview]]]:
    """Each encounter's place in the file, and a function that gives it or raises its fault."""
    name = f"upload.{query.format}"
    columns = NoteColumns(all_columns=True)
    wanted = columns.wanted(name, advice=_ADVICE)
    more = [*_VERDICT_COLUMNS, *_ENCOUNTER_COLUMNS, "poa", "icd_version", "model_version"]
    wanted = replace(wanted, optional=[*wanted.optional, *more], nested=[*wanted.nested, "poa"])
    rows = list(islice(read_rows_from(BytesIO(content), name, wanted), MAX_IMPORTED_ROWS + 1))
    if len(rows) > MAX_IMPORTED_ROWS:
        raise TooLargeError(f"The file has more than {MAX_IMPORTED_ROWS:,} rows. Split it.")
    present = {column for row in rows for column in row.cells}
    if not (f".{query.format}" in JSON_LINES and "notes" in present):
        grouping = next((column for column in _ENCOUNTER_COLUMNS if column in present), None)
        columns = replace(columns, encounter_column=grouping)
    for case in cases_of(lambda: rows, columns, name):
        if not (columns.encounter_column or columns.id_in(case.rows[0])):
            case.id = ""
        case.fields.setdefault("setting", query.setting)
        yield case.place, partial(_review_of, case, icd_version)


def _review_of(case: Case, icd_version: int | None) -> NewReview:
    encounter = encounter_of_case(case)
    cells = case.rows[0].cells
    version = cells.get("icd_version", "").strip().removesuffix(".0")
    if version and version != str(icd_version):
        raise InvalidInputError("Its icd_version is not that of this server's model.")
    poa = json.loads(cells["poa"]) if isinstance(cells.get("poa"), Nested) else {}
    codes = [
        {"code": code, "verdict": verdict, "poa": poa.get(code) if isinstance(poa, dict) else None}
        for column, verdict in _VERDICT_COLUMNS.items()
        for code in dict.fromkeys(c for row in case.rows for c in _listed(row, column, icd_version))
    ]
    fields = {"codes": codes, "model_version": str(cells.get("model_version", ""))}
    try:
        return msgspec.convert({"encounter": encounter, **fields}, NewReview)
    except msgspec.ValidationError as error:
        raise invalid(error, NewReview) from None


def _listed(row: Row, column: str, icd_version: int | None) -> list[str]:
    cell = row.cells.get(column, "").strip()
    if not cell:
        return []
    try:
        if icd_version:
            return parse_codes(row.cells[column])
        if cell.startswith("["):
            return msgspec.json.decode(cell, type=list[str])
    except (InvalidInputError, msgspec.DecodeError):
        raise InvalidInputError(f"`{column}` is not a list of codes.") from None
    return [label.strip() for label in cell.split(";") if label.strip()]
