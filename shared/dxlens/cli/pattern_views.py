"""What `dxlens patterns` was asked for, on screen, as JSON or in a file."""

from collections import Counter
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

from dxlens.api.knowledge import PatternQuery
from dxlens.cli.display import printable
from dxlens.errors import InvalidInputError
from dxlens.io.private import private_file
from dxlens.io.writer import write_csv, write_xlsx
from dxlens.models.pdd import sheets
from dxlens.models.pdd.knowledge import KnowledgeBase
from dxlens.models.pdd.records import Verdict

_ROOM_FOR_TITLES = 100


class View:
    """`subject` is patterns, groups, clusters or audit, narrowed by the query's filters."""

    def __init__(self, knowledge: KnowledgeBase, query: PatternQuery, subject: str) -> None:
        self._knowledge, self._query, self._subject = knowledge, query, subject
        self._found = knowledge.find(query)
        # Asking for one pattern traces it to its records, if this copy of the bundle has them.
        self._traced = query.records or (query.id is not None and knowledge.has_records)

    def show(self, limit: int) -> None:
        console = Console(highlight=False, markup=False)
        if self._subject == "audit":
            verdicts = Counter(self._knowledge.records.verdict[self._records()].tolist())
            console.print(", ".join(f"{verdicts[v]:,} {v.name.lower()}" for v in Verdict), "\n")
        for name, (header, *rows) in self._sheets().items():
            if rows:
                console.print(_table(header, rows[:limit], console.width))
            more = "; --limit shows more" if len(rows) > limit else ""
            count = f"{min(limit, len(rows)):,} of {len(rows):,} rows{more}."
            console.print(count if rows else f"No {name} match.", "\n", style="dim")

    def json(self, limit: int | None) -> bytes:
        """Patterns as `GET /v1/patterns` gives them; the other subjects as a list of rows."""
        if self._subject == "patterns":
            page = self._knowledge.page(self._found, 0, limit or len(self._found), self._traced)
            return msgspec.json.encode(page)
        header, *rows = self._rows(limit)
        keys = [str(heading).replace(" ", "_") for heading in header]
        return msgspec.json.encode([dict(zip(keys, row, strict=True)) for row in rows])

    def export(self, path: Path, limit: int | None) -> None:
        kind = path.suffix.lower()
        if kind == ".csv":
            write_csv(path, self._rows(limit))
        elif kind == ".xlsx":
            book = self._sheets()
            if self._subject == "patterns":
                book["units"] = sheets.group_sheet(self._knowledge, self._found, least_codes=1)
            write_xlsx(path, {name: list(_first(sheet, limit)) for name, sheet in book.items()})
        elif kind == ".html" and self._subject == "patterns":
            from dxlens.web.page import render_page
            from dxlens.web.pattern_grid import render_grid

            query = msgspec.structs.replace(self._query, limit=limit or self._query.limit)
            page = render_page("PDD knowledge base", render_grid(self._knowledge, query))
            with private_file(path) as file:
                file.write(page.encode())
        else:
            raise InvalidInputError("--out must end in .csv or .xlsx, or in .html for patterns.")

    def _rows(self, limit: int | None) -> list[tuple[object, ...]]:
        """The one table of a CSV file or a JSON list: the records, if they were asked for."""
        first, *others = self._sheets().values()
        return list(_first(others[0] if others and self._query.records else first, limit))

    def _sheets(self) -> dict[str, sheets.Sheet]:
        listings = {
            "patterns": sheets.pattern_sheet,
            "groups": sheets.group_sheet,
            "clusters": sheets.cluster_sheet,
        }
        book = {}
        if self._subject in listings:
            book[self._subject] = listings[self._subject](self._knowledge, self._found)
        if self._subject == "audit" or self._traced:
            book["records"] = sheets.record_sheet(self._knowledge, self._records())
        return book

    def _records(self) -> NDArray[np.intp]:
        """The records that the filters leave: a cluster's members, or else a pattern's holders."""
        knowledge, records = self._knowledge, self._knowledge.records
        if self._subject == "clusters":
            return np.flatnonzero(np.isin(records.cluster, knowledge.table.unit[self._found]))
        if self._subject != "audit":
            return sheets.holding_any(knowledge, self._found)
        query, chosen = self._query, np.arange(len(records.ids))
        if query.q or query.unit or query.id is not None:
            chosen = sheets.holding_any(knowledge, self._found)
        if query.code:
            label = knowledge.label_of(query.code)
            carriers = records.labels[records.labels[:, 1] == label, 0]
            chosen = chosen[np.isin(chosen, carriers) | (records.backed[chosen] == label)]
        return sheets.doubtful_first(knowledge, chosen)


def _first(sheet: sheets.Sheet, limit: int | None) -> sheets.Sheet:
    return islice(sheet, limit and limit + 1)


def _table(header: tuple[object, ...], rows: list[tuple[object, ...]], width: int) -> Table:
    if width < _ROOM_FOR_TITLES and "title" in header:
        at = header.index("title")
        header, *rows = (row[:at] + row[at + 1 :] for row in (header, *rows))
    table = Table(box=None, pad_edge=False, header_style="bold underline")
    for heading, example in zip(header, rows[0], strict=True):
        prose = heading in ("conditions", "title", "codes", "labels")
        justify: JustifyMethod = "left" if isinstance(example, str | bool) else "right"
        table.add_column(str(heading), justify=justify, no_wrap=not prose, overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    return table


def _cell(value: object) -> Text:
    if isinstance(value, bool):
        return Text("yes" if value else "")
    text = f"{value:.2f}" if isinstance(value, float) else str(value)
    return Text(printable(text).replace(": present", ""))
