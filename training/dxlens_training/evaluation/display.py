"""A report in the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from dxlens.cli.display import printable
from dxlens_training.evaluation import report as reports


def print_scores(report: reports.Report) -> None:
    console = Console(highlight=False)
    mentions = ", all mentions counted" if report.all_mentions else ""
    console.print(
        f"{report.notes:,} {'held-out ' if report.held_out else ''}notes, "
        f"{len(report.codes):,} learned labels{mentions}. Brackets hold 95% intervals."
    )
    console.print(_table(report.model_table()))


def print_codes(report: reports.Report, most: int) -> None:
    console = Console(highlight=False)
    header, *rows = report.code_table()
    console.print(_table([header, *rows[:most]]))
    if len(rows) > most:
        console.print(f"{len(rows) - most:,} more: raise --codes, or use --json.")


def _table(cells: reports.Table) -> Table:
    table = Table(*cells[0], box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for row in cells[1:]:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table
