"""Excel workbooks. Every sheet that has the required columns is read, one sheet at a time."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import IO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from dxlens.errors import InvalidInputError
from dxlens.io.rows import HEADER_SEARCH_ROWS, Columns, Row, cell_text, is_blank_or_header

_FULL_CELL_CHARACTERS = 32_767


def read_workbook(stream: IO[bytes], columns: Columns) -> Iterator[Row]:
    first_rows: list[list[str]] = []
    found = False
    for sheet in _sheets(stream):
        rows = ([cell_text(value) for value in row] for row in sheet.iter_rows())
        first = list(islice(rows, HEADER_SEARCH_ROWS))
        first_rows += first
        above = columns.find_header(first)
        if above is None:
            continue
        found = True
        header = first[above]
        positions = columns.positions(header)
        for number, row in enumerate(chain(first[above + 1 :], rows), above + 2):
            if is_blank_or_header(row, header):
                continue
            cells = {name: row[index] for name, index in positions.items()}
            is_cut = _FULL_CELL_CHARACTERS in map(len, cells.values())
            problem = "a cell was cut at Excel's limit of 32,767 characters" if is_cut else ""
            yield Row(f"sheet {sheet.name!r}, row {number}", cells, problem)
    if not found:
        raise columns.not_found(first_rows)


def _sheets(stream: IO[bytes]) -> Iterator[CalamineSheet]:
    try:
        workbook = CalamineWorkbook.from_filelike(stream)
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.start is not None:
                yield sheet
    except CalamineError:
        raise InvalidInputError(
            "it is not an Excel workbook, or it is damaged or locked with a password."
        ) from None
