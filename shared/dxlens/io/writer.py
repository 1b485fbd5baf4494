"""Tables for spreadsheets, in which no text can turn into a formula."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from dxlens.errors import InvalidInputError

Rows = Iterable[Sequence[object]]

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(path: Path, rows: Rows) -> None:
    """Write rows, the header first. Text that would start a formula gets an apostrophe."""
    # Without the byte-order mark, Excel reads the file in a legacy code page.
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream).writerows(map(_defused, row) for row in rows)


def write_xlsx(path: Path, sheets: Mapping[str, Rows]) -> None:
    """Write each sheet's rows, the header first. Text stays text, so codes keep their zeros."""
    import xlsxwriter

    with (
        path.open("wb") as stream,
        xlsxwriter.Workbook(stream, {"nan_inf_to_errors": True}) as book,
    ):
        bold = book.add_format({"bold": True})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                for column, value in enumerate(row):
                    write = sheet.write_string if isinstance(value, str) else sheet.write
                    if write(number, column, value, None if number else bold):
                        raise InvalidInputError(
                            f"The table {name!r} is too large for an Excel sheet. Write it as CSV."
                        )
            sheet.freeze_panes(1, 0)
            sheet.autofit(400)


def _defused(value: object) -> object:
    is_formula = isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if is_formula else value
