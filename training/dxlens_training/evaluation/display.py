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
    learned = sum(code.learned for code in report.codes)
    console.print(
        f"{report.notes:,} {'held-out ' if report.held_out else ''}notes, "
        f"{learned:,} learned labels{mentions}. Brackets hold 95% intervals."
    )
    console.print(_table(report.model_table()))
    if report.unreviewed:
        console.print(_unreviewed(report.unreviewed), soft_wrap=True)


def print_comparison(report: reports.Report, most: int) -> None:
    if (other := report.comparison) is None:
        return
    console = Console(highlight=False)
    console.print(_table(report.comparison_table(other)))
    console.print(f"{len(other.changed):,} of {report.notes:,} notes get other codes.")
    header = ["Note", "Added: right", "wrong", "Dropped: right", "wrong"]
    rows = [
        [c.id, *map(" ".join, (c.added_right, c.added_wrong, c.dropped_right, c.dropped_wrong))]
        for c in other.changed
    ]
    _print_rows([header, *rows], most)


def print_rules(report: reports.Report) -> None:
    _print_rows(report.rule_table(), len(report.rules))


def print_codes(report: reports.Report, most: int) -> None:
    _print_rows(report.code_table(), most)


def _unreviewed(found: reports.Unreviewed) -> str:
    def floor(probability: float | None) -> str:
        return "" if probability is None else f" (probability {probability:.3f} or more)"

    complete = "" if found.complete is None else f", {found.complete:.0%} of them wholly right"
    return (
        f"At {found.precision:.0%} precision, {found.codes:.0%} of suggested codes"
        f"{floor(found.code_probability)} could pass unreviewed, and {found.encounters:.0%} of "
        f"encounters{floor(found.encounter_probability)}{complete}."
    )


def _print_rows(cells: reports.Table, most: int) -> None:
    console = Console(highlight=False)
    header, *rows = cells
    if rows:
        console.print(_table([header, *rows[:most]]))
    if len(rows) > most:
        console.print(f"{len(rows) - most:,} more: `dxlens evaluate --json` has them all.")


def _table(cells: reports.Table) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in cells[0]:
        table.add_column(heading, overflow="fold")
    for row in cells[1:]:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table
