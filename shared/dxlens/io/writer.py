"""Tables for spreadsheets and data frames. No text can turn into a formula.

Each is written whole or not at all, and is private to its owner.
"""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from dxlens.errors import InvalidInputError
from dxlens.io.private import private_file

Rows = Iterable[Sequence[object]]

TABLE_ENDINGS = (".csv", ".parquet", ".xlsx")
_FORMULA_STARTS = ("=", "+", "-", "@")
_ROW_GROUP = 20_000
_ROWS_THAT_SET_WIDTHS = 200
_WIDEST_COLUMN = 56


def write_table(path: Path, header: Mapping[str, type] | Sequence[str], rows: Rows) -> None:
    """Stream rows in the format that the ending names.

    header: the columns' names, with their types (str, int, float or bool) for Parquet. Without
        types, Parquet gets text.
    """
    kind = path.suffix.lower()
    if kind == ".csv":
        write_csv(path, chain([list(header)], rows))
    elif kind == ".xlsx":
        write_xlsx(path, {"Codes": chain([list(header)], rows)})
    elif kind == ".parquet" and isinstance(header, Mapping):
        _write_parquet(path, header, rows)
    elif kind == ".parquet":
        texts = ([None if value is None else str(value) for value in row] for row in rows)
        _write_parquet(path, dict.fromkeys(header, str), texts)
    else:
        raise InvalidInputError(f"{path} must end in one of {', '.join(TABLE_ENDINGS)}.")


def write_csv(path: Path, rows: Rows) -> None:
    """Write rows, the header first. Text that would start a formula gets an apostrophe."""
    # Without the byte-order mark, Excel reads the file in a legacy code page.
    with private_file(path) as file, io.TextIOWrapper(file, "utf-8-sig", newline="") as stream:
        write_csv_rows(stream, rows)


def write_csv_rows(stream: TextIO, rows: Rows) -> None:
    csv.writer(stream).writerows(map(_escape_formula, row) for row in rows)


def write_xlsx(path: Path, sheets: Mapping[str, Rows]) -> None:
    """Write each sheet's rows, the header first. Text stays text, so codes keep their zeros."""
    import xlsxwriter

    settings = {"nan_inf_to_errors": True, "constant_memory": True}
    with private_file(path) as stream, xlsxwriter.Workbook(stream, settings) as book:
        bold = book.add_format({"bold": True})
        for name, rows in sheets.items():
            sheet, rest = book.add_worksheet(name), iter(rows)
            first = list(islice(rest, _ROWS_THAT_SET_WIDTHS))
            for column, values in enumerate(zip(*first, strict=False)):
                width = max(len(str(value)) for value in values) + 3
                sheet.set_column(column, column, min(width, _WIDEST_COLUMN))
            for number, row in enumerate(chain(first, rest)):
                for column, value in enumerate(row):
                    write = sheet.write_string if isinstance(value, str) else sheet.write
                    if write(number, column, _escape_rich_text(value), None if number else bold):
                        raise InvalidInputError(
                            f"The table {name!r} is too large for an Excel sheet. Write it as CSV."
                        )
            if first:
                sheet.autofilter(0, 0, number, len(first[0]) - 1)
            sheet.freeze_panes(1, 0)


def _write_parquet(path: Path, header: Mapping[str, type], rows: Rows) -> None:
    import pyarrow
    import pyarrow.parquet

    types = {str: "string", int: "int64", float: "float64", bool: "bool"}
    schema, rest = pyarrow.schema({name: types[header[name]] for name in header}), iter(rows)
    with private_file(path) as stream, pyarrow.parquet.ParquetWriter(stream, schema) as writer:
        while group := list(islice(rest, _ROW_GROUP)):
            writer.write_table(pyarrow.table(list(zip(*group, strict=True)), schema=schema))


def _escape_formula(value: object) -> object:
    is_formula = isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if is_formula else value


def _escape_rich_text(value: object) -> object:
    """XlsxWriter takes `<r>...</r>` for its own rich text, and copies it into the file as XML."""
    return f"{value} " if isinstance(value, str) and value.startswith("<r>") else value
