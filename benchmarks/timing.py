"""The median time of one call, for the benchmarks that fill a table."""

import itertools
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click
import uvloop

from benchmarks.chart import figure
from benchmarks.contenders import Endpoint
from benchmarks.load import closed_loop

T = TypeVar("T")

# A cell warms up for this long and is then measured for as long. Each takes at least one call.
SECONDS = 0.3


def time_function(call: Callable[[T], object], inputs: Iterable[T]) -> float:
    """In milliseconds. The inputs are used in turn, and again if they run out."""
    turns = itertools.cycle(inputs)
    _call_for_a_while(call, turns)
    return statistics.median(_call_for_a_while(call, turns)) * 1000


def time_endpoint(endpoint: Endpoint, inputs: Iterable[Any], warm_up_callers: int = 1) -> float:
    """In milliseconds, with one caller who sends ready-made bytes."""
    bodies = list(map(endpoint.encode, inputs))

    async def run() -> float:
        async with endpoint.connect() as send:
            await closed_loop(send, bodies[::-1], warm_up_callers, SECONDS)
            return (await closed_loop(send, bodies, 1, SECONDS)).milliseconds(50)

    return uvloop.run(run())


def time_command(*arguments: str | Path, stdin: bytes = b"") -> float:
    """One run of `dxlens`, in milliseconds, with its start."""
    command, started = [sys.executable, "-m", "dxlens", *arguments], time.perf_counter()
    run = subprocess.run(command, input=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    if run.returncode:
        raise SystemExit(run.stderr.decode())
    return (time.perf_counter() - started) * 1000


def print_table(
    title: str, columns: Iterable[str], rows: Iterable[tuple[str, Mapping[str, float]]]
) -> dict[str, Mapping[str, float]]:
    """Print each row as soon as it is measured, and return them all. A row may lack a column."""
    columns, found = list(columns), {}
    click.echo(f"\n| {title} | {' | '.join(columns)} |\n| --- |{' ---: |' * len(columns)}")
    for name, cells in rows:
        shown = (figure(cells[column]) if column in cells else "" for column in columns)
        click.echo(f"| {name} | {' | '.join(shown)} |")
        found[name] = cells
    return found


def _call_for_a_while(call: Callable[[T], object], inputs: Iterable[T]) -> list[float]:
    times: list[float] = []
    until = time.perf_counter() + SECONDS
    for each in inputs:
        started = time.perf_counter()
        call(each)
        times.append(time.perf_counter() - started)
        if time.perf_counter() > until:
            break
    return times
