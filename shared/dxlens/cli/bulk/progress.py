"""Counts a run's answers, and shows the count on a terminal."""

import sys
from collections.abc import Iterable, Iterator

from dxlens.cli.bulk.coding import Answers


class Tally:
    def __init__(self, cases: int = 0, errors: int = 0) -> None:
        self.cases, self.errors = cases, errors

    def count(
        self, answers: Iterable[Answers], total: int | None, bar: bool = True
    ) -> Iterator[Answers]:
        """`total` is None for a table, whose length is not known until its end."""
        if bar and sys.stderr.isatty():
            answers = _with_bar(answers, self.cases, total)
        for batch in answers:
            self.cases += batch.cases
            self.errors += batch.errors
            yield batch


def _with_bar(answers: Iterable[Answers], done: int, total: int | None) -> Iterator[Answers]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = "Coding", BarColumn(), TaskProgressColumn(), "{task.completed:,}", TimeElapsedColumn()
    # Refreshed by hand, since a thread that holds a lock must not be running when workers fork.
    with Progress(
        *columns,
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as progress:
        bar = progress.add_task("", completed=done, total=total)
        for batch in answers:
            progress.update(bar, advance=batch.cases, refresh=True)
            yield batch
