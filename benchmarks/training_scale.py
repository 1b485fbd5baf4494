"""Time and memory of a whole `dxlens train`, on generated notes of 10 KB and on a tenth of them.

    DXLENS_DATA=/path/to/data python -m benchmarks.training_scale [--notes 52000] [--codes 50]

A note's labels are the codes that its wording names, a fifth of them dropped, so that both models
have something to learn and something to get wrong. The scores mean nothing.
"""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from multiprocessing import get_context
from pathlib import Path

import click

from benchmarks.notes import generate


def write_notes(path: Path, count: int) -> None:
    from dxlens.nlp.lexicon.lexicon import Lexicon
    from dxlens.nlp.tokenizer.tokenizer import tokenize
    from dxlens.terminology.code_set import code_set_of

    code_set = code_set_of(10, [])
    lexicon, draw = Lexicon.build(code_set), random.Random(0)
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["id", "text", "labels"])
        for number, text in enumerate(generate(count)):
            named = sorted(
                {at for at in lexicon.find(tokenize(text))["target"].tolist() if at >= 0}
            )
            codes = [code_set.code(at) for at in named if draw.random() < 0.8] or ["Z00.00"]
            table.writerow([number, text, ";".join(codes)])


def measure(count: int, codes: int) -> tuple[float, float, float]:
    """Seconds on the clock, CPU seconds, and peak gigabytes."""
    with tempfile.TemporaryDirectory() as folder:
        notes, out = Path(folder) / "notes.csv", Path(folder) / "model"
        # A child's peak memory starts at its parent's, so this process stays small.
        with get_context("spawn").Pool(1) as pool:
            pool.apply(write_notes, (notes, count))
        command = [sys.executable, "-m", "dxlens", "train", notes, "--out", out, "--top", codes]
        started = time.perf_counter()
        training = subprocess.Popen(list(map(str, command)), stdout=sys.stderr)
        _, status, usage = os.wait4(training.pid, 0)
        seconds = time.perf_counter() - started
    if status:
        sys.exit("dxlens train failed.")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return seconds, usage.ru_utime + usage.ru_stime, peak_bytes / 1e9


@click.command(help=__doc__)
@click.option("--notes", default=52_000)
@click.option("--codes", default=50)
def main(notes: int, codes: int) -> None:
    runs = {count: measure(count, codes) for count in (notes // 10, notes)}
    print("| Notes | Codes | Time | CPU time | Peak memory |")
    print("| --- " * 5 + "|")
    for count, (seconds, cpu, peak) in runs.items():
        print(f"| {count:,} | {codes} | {seconds:.0f} s | {cpu:.0f} s | {peak:.2f} GB |")
    tenth, whole = (seconds for seconds, _, _ in runs.values())
    print(f"\nTen times the notes took {whole / tenth:.1f} times as long.")


if __name__ == "__main__":
    main()
