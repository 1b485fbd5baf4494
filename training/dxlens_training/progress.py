"""Progress bars, on standard error."""

from collections.abc import Callable

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TimeElapsedColumn


def progress_bars() -> Progress:
    columns = "{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    console = Console(stderr=True)
    # A log file has had a line for each stage, so the bars are not printed again at the end.
    return Progress(
        *columns, console=console, transient=not console.is_terminal, refresh_per_second=4
    )


def counter(progress: Progress, description: str, total: int) -> Callable[[], None]:
    """A new bar, and the function that moves it one step."""
    bar = _add_bar(progress, description, total)
    return lambda: progress.advance(bar)


def share(progress: Progress, description: str) -> Callable[[float], None]:
    """A new bar, and the function that sets it, from 0 to 1."""
    bar = _add_bar(progress, description, 1)
    return lambda done: progress.update(bar, completed=done)


def _add_bar(progress: Progress, description: str, total: int) -> TaskID:
    if any(task.description == description for task in progress.tasks):
        description += ", second pass"
    if not progress.disable and not progress.console.is_terminal:
        progress.console.print(description, markup=False, highlight=False)
    return progress.add_task(description, total=total)
