"""`predict_frame` under Ray against `dxlens predict`, from one Parquet file to another.

Run: pip install ray, then python -m benchmarks.with_ray. Each time includes starting up.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import pandas

from benchmarks.notes import samples
from dxlens.io.cores import usable_cores

# The lines of docs/data.md, with Ray kept to this machine.
SCRIPT = """
import sys, dxlens, pandas, ray

ray.init(address="local", include_dashboard=False, _node_ip_address="127.0.0.1")
notes = pandas.read_parquet(sys.argv[1])
coder = ray.put(dxlens.load())
code = ray.remote(lambda coder, part: coder.predict_frame(part))
tasks = [code.remote(coder, notes[at : at + 2000].copy()) for at in range(0, len(notes), 2000)]
pandas.concat(ray.get(tasks), ignore_index=True).to_parquet(sys.argv[2])
"""


def seconds_of(*arguments: str | Path) -> float:
    environment = os.environ | {"RAY_USAGE_STATS_ENABLED": "0"}
    started = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, env=environment)
    return time.perf_counter() - started


@click.command(help=__doc__)
@click.option("--notes", "count", default=100_000)
@click.option("--characters", default=150, help="The length of each note.")
def main(count: int, characters: int) -> None:
    text = "\n\n".join(samples())
    starts = (number * 7919 % (len(text) - characters) for number in range(count))
    frame = pandas.DataFrame({"text": [text[at : at + characters] for at in starts]})
    with tempfile.TemporaryDirectory() as folder:
        notes, by_command, by_ray = (Path(folder, f"{name}.parquet") for name in "abc")
        frame.assign(id=frame.index.astype(str)).to_parquet(notes)
        times = {
            "Command line": seconds_of("-m", "dxlens", "predict", notes, "--out", by_command),
            "Ray": seconds_of("-c", SCRIPT, notes, by_ray),
        }
        found = [pandas.read_parquet(path, columns=["id", "code"]) for path in (by_command, by_ray)]
    if found[0].dropna().to_numpy().tolist() != found[1].dropna().to_numpy().tolist():
        raise SystemExit("The two gave different codes.")
    print(f"{count:,} notes of {characters:,} characters, on {usable_cores()} cores")
    print("| | Seconds | Notes a second |\n| --- | ---: | ---: |")
    for name, seconds in times.items():
        print(f"| {name} | {seconds:.1f} | {count / seconds:,.0f} |")
    print(f"Ray reaches {times['Command line'] / times['Ray']:.0%} of the command line's rate.")


if __name__ == "__main__":
    main()
