"""`dxlens predict` on a file: its time and memory by size, and against a stock script.

Run: python -m benchmarks.predict_file
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.chart import Comparison
from benchmarks.contenders import PEER_ENVIRONMENT, PEERS
from benchmarks.notes import generate

DXLENS = [sys.executable, "-m", "dxlens"]
NOTES = 10_000


class Cost(NamedTuple):
    """`megabytes` is the peak resident memory of the largest process."""

    seconds: float
    megabytes: float


def cost_of(command: Sequence[str | Path], environment: dict[str, str] | None = None) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed.")
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024)


def write_notes(folder: Path, count: int) -> Path:
    path = folder / f"{count}.csv"
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["id", "text"])
        writer.writerows(enumerate(generate(count)))
    return path


def compare(folder: Path, count: int) -> Comparison:
    notes = write_notes(folder, count)
    ours = cost_of([*DXLENS, "predict", notes, "--json"])
    script = [PEERS / "python", "-m", "benchmarks.peers.in_a_script", notes]
    theirs = cost_of(script, PEER_ENVIRONMENT)
    rates = count / ours.seconds, count / theirs.seconds
    return Comparison("Notes a second from a file", *rates, "The same pipeline as a script")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        note = folder / "note.txt"
        note.write_text(next(generate(1)), "utf-8")
        runs = {"--help": (["--help"], 5), "predict, one note": (["predict", note], 5)}
        for count in (NOTES // 10, NOTES):
            runs[f"predict, {count:,} notes"] = ["predict", write_notes(folder, count), "--json"], 1
        print("| Command | Seconds | Peak MB |\n| --- | ---: | ---: |")
        for title, (arguments, repeats) in runs.items():
            costs = sorted(cost_of([*DXLENS, *arguments]) for _ in range(repeats))
            seconds, megabytes = costs[repeats // 2]
            print(f"| {title} | {seconds:.2f} | {megabytes:.0f} |")


if __name__ == "__main__":
    main()
