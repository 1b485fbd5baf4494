"""JSON Lines files: one object a line."""

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any, TextIO

from dxlens.errors import InvalidInputError
from dxlens.io.rows import HEADER_SEARCH_ROWS, Columns, Numeric, Row, cell_text

_DECODER = json.JSONDecoder(parse_int=Numeric, parse_float=Numeric, parse_constant=lambda _: None)


def read_json_lines(stream: TextIO, columns: Columns) -> Iterator[Row]:
    objects = (
        (f"line {number}", _decode(line))
        for number, line in enumerate(stream, 1)
        if not line.isspace()
    )
    first = list(islice(objects, HEADER_SEARCH_ROWS))
    headers = [list(fields) for _, fields in first if fields is not None]
    if first and not headers:
        raise InvalidInputError("it is not JSON Lines, which has one whole JSON object a line.")
    if all(columns.missing(header) for header in headers):
        raise columns.not_found(headers)

    positions_in = lru_cache(maxsize=64)(columns.positions)
    for place, fields in chain(first, objects):
        if fields is None:
            yield Row(place, {}, "the line is not a JSON object")
            continue
        values = list(fields.values())
        cells = {name: values[index] for name, index in positions_in(tuple(fields)).items()}
        if any(isinstance(cells[name], dict) for name in cells if name not in columns.nested):
            yield Row(place, {}, "a field holds an object where text should be")
        else:
            yield Row(place, {name: cell_text(value) for name, value in cells.items()})


def _decode(line: str) -> dict[str, Any] | None:
    try:
        value = _DECODER.decode(line)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
