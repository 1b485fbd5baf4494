"""CSV and TSV files."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from typing import TextIO

from dxlens.api import limits
from dxlens.errors import InvalidInputError
from dxlens.io.rows import HEADER_SEARCH_ROWS, Columns, Row, is_blank_or_header

_SEPARATORS = ",\t;|"

# The default stops at 131,072 characters. Some limit must stay, or an unclosed quote would pull
# the rest of the file into memory.
csv.field_size_limit(limits.MAX_REQUEST_BYTES)


def read_delimited(stream: TextIO, columns: Columns, usual_separator: str) -> Iterator[Row]:
    first_lines = list(islice(stream, HEADER_SEARCH_ROWS))
    above, separator = _find_header(first_lines, columns, usual_separator)
    reader = csv.reader(
        chain(first_lines[above:], stream),
        delimiter=separator,
        # Otherwise a note's leading spaces are its own, and offsets count them.
        skipinitialspace=f"{separator} " in first_lines[above],
        strict=True,
    )
    line = above + 1
    try:
        header = next(reader)
        positions = columns.positions(header)
        width = max(index for index, name in enumerate(header, 1) if name.strip())
        line = above + reader.line_num + 1
        for cells in reader:
            place, line = f"line {line}", above + reader.line_num + 1
            if is_blank_or_header(cells, header):
                continue
            if columns.ragged:
                cells += [""] * (width - len(cells))
            if len(cells) < width or "".join(cells[width:]).strip():
                amount = "fewer" if len(cells) < width else "more"
                advice = "put quotes around a cell that holds a separator or a line break"
                yield Row(place, {}, f"the row has {amount} cells than the header: {advice}")
            else:
                yield Row(place, {name: cells[index] for name, index in positions.items()})
    except csv.Error:
        raise InvalidInputError(
            f"the quotes of the row at line {line} do not match, so the file cannot be read "
            'from there on. Close each quoted cell, and double each quote inside it ("").'
        ) from None


def _find_header(lines: list[str], columns: Columns, usual_separator: str) -> tuple[int, str]:
    """The header's line, and the separator that splits it into the most columns."""
    splits = {
        separator: [_split(line, separator) for line in lines]
        for separator in usual_separator + _SEPARATORS
    }
    separators = [
        max(splits, key=lambda separator: len(splits[separator][index]))
        for index in range(len(lines))
    ]
    rows = [splits[separator][index] for index, separator in enumerate(separators)]
    index = columns.find_header(rows)
    if index is None:
        raise columns.not_found(rows)
    return index, separators[index]


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True))
