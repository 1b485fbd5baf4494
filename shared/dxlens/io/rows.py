"""What every table format is read into: rows of text, under the names that were asked for."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dxlens.errors import InvalidInputError

# How many rows of titles and export details may stand above the header.
HEADER_SEARCH_ROWS = 20

_SPACING = re.compile(r"[\s_-]+")
_COLUMN_WORD = re.compile(r"(?<![a-z])(id|text|notes?|labels?|codes?|name|date)(?![a-z])", re.I)


class Numeric(str):
    """The text of a cell that the file stores as a number, which keeps no padding zeros."""


class Nested(str):
    """The JSON of a cell that holds an object or a list of objects."""


class MissingColumnError(InvalidInputError):
    """A table lacks a required column. In a folder, that makes it no table of notes."""


class Row(NamedTuple):
    """`place` is where to find the row ("line 7"). A row with a `problem` could not be read."""

    place: str
    cells: dict[str, str]
    problem: str = ""


@dataclass(frozen=True)
class Columns:
    """The columns to read. Of a required tuple, any one name will do.

    advice: what to do about a missing column, added to that error.
    ragged: a line may stop short of its last cells, as in a table typed in an editor.
    nested: the columns that may hold JSON objects.
    """

    required: Sequence[str | tuple[str, ...]]
    optional: Sequence[str] = ()
    advice: str = ""
    ragged: bool = False
    nested: Sequence[str] = ()

    def missing(self, header: Iterable[str]) -> list[str]:
        keys = {column_key(name) for name in header}
        return [
            " or ".join(f"`{name}`" for name in names)
            for names in self._choices()
            if keys.isdisjoint(map(column_key, names))
        ]

    def positions(self, header: Sequence[str]) -> dict[str, int]:
        """Where each wanted column stands, whatever the header's case and spacing."""
        keys = [column_key(name) for name in header]
        wanted = [name for names in self._choices() for name in names] + list(self.optional)
        for name in wanted:
            if keys.count(column_key(name)) > 1:
                raise InvalidInputError(f"two columns are named `{name}`. Rename one.")
        return {name: keys.index(column_key(name)) for name in wanted if column_key(name) in keys}

    def find_header(self, rows: Sequence[Sequence[str]]) -> int | None:
        """The first row that has the required columns, and as many cells as any row above it."""
        widest = 0
        for index, row in enumerate(rows):
            width = sum(map(bool, row))
            if width >= widest and not self.missing(row):
                return index
            widest = max(widest, width)
        return None

    def not_found(self, rows: Sequence[Sequence[str]]) -> InvalidInputError:
        """The error for a table whose first rows hold no header with the required columns."""
        if not any(map(any, rows)):
            return MissingColumnError("it is empty.")
        header = min(rows, key=lambda row: (len(self.missing(row)), not _is_header(row)))
        if not (missing := self.missing(header)):
            return InvalidInputError("the header must come first. Remove the rows above it.")
        found = ", ".join(name.strip() for name in header if name.strip())
        hint = f"Its columns are: {found}." if _is_header(header) else "Has it a header row?"
        return MissingColumnError(
            f"it has no column {' and no column '.join(missing)}. {hint} {self.advice}".rstrip()
        )

    def _choices(self) -> list[tuple[str, ...]]:
        return [(names,) if isinstance(names, str) else names for names in self.required]


def cell_text(value: object) -> str:
    """A typed cell as text. A list becomes a JSON array."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return Numeric(str(value).removesuffix(".0"))
    if isinstance(value, dict) or (isinstance(value, list) and dict in map(type, value)):
        return Nested(json.dumps(value, ensure_ascii=False, default=str))
    if isinstance(value, list):
        items = [cell_text(item) for item in value]
        kind = Numeric if any(isinstance(item, Numeric) for item in items) else str
        return kind(json.dumps(items, ensure_ascii=False))
    return str(value)


def is_blank_or_header(cells: Sequence[str], header: Sequence[str]) -> bool:
    """An empty row, or the header again, as where two exports were joined."""
    if not any(cell and not cell.isspace() for cell in cells):
        return True
    return [cells[0].removeprefix("\ufeff"), *cells[1:]] == header


def column_key(name: str) -> str:
    """The same for names that differ only in case, spaces, hyphens and underscores."""
    return _SPACING.sub("", name).casefold()


def _is_header(row: Sequence[str]) -> bool:
    """Whether an error may quote the row. The first row of a table without a header is a note."""
    return any(map(_COLUMN_WORD.search, row)) and all(
        len(name) <= 40 and len(name.split()) <= 3 and name.isprintable() for name in row
    )
