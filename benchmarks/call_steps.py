"""The CPU time of each step of a served call, on 10 KB notes that the process has not seen.

Run: python -m benchmarks.call_steps
"""

import gc
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import click

from benchmarks.notes import unrepeated
from benchmarks.timing import print_table
from benchmarks.warming import warmed_coder
from dxlens.api.notes import Note
from dxlens_services.gateway.encoders import ENCODERS
from dxlens_services.runtime.service import COLLECTION_THRESHOLD

BATCH_NOTES = 8
COLLECTING = "Garbage collection, counted in the steps too"


@click.command(help=__doc__)
@click.option("--notes", "count", default=400)
def main(count: int) -> None:
    coder, seconds = warmed_coder(), defaultdict[str, float](float)
    notes = [Note(text) for text in unrepeated(seed=6)[:count]]
    gc.collect()
    gc.freeze()
    gc.set_threshold(COLLECTION_THRESHOLD)

    @contextmanager
    def step(name: str) -> Iterator[None]:
        seconds[name] -= time.process_time()
        yield
        seconds[name] += time.process_time()

    def time_collection(phase: str, _: object) -> None:
        seconds[COLLECTING] += time.process_time() * (1 if phase == "stop" else -1)

    gc.callbacks.append(time_collection)
    for at in range(0, len(notes), BATCH_NOTES):
        batch = notes[at : at + BATCH_NOTES]
        with step("Reading, PDD and the network"):
            scored = coder.scorer.score(batch)
        with step("Coding: details, rules, the decision and the claim"):
            answers = list(coder.composer.compose(batch, *scored))
        with step("Encoding as JSON"):
            list(map(ENCODERS["json"], answers))
        with step("Encoding as protobuf"):
            list(map(ENCODERS["protobuf"], answers))
    gc.callbacks.remove(time_collection)
    seconds[COLLECTING] = seconds.pop(COLLECTING, 0.0)
    rows = ((name, {"ms": total / len(notes) * 1000}) for name, total in seconds.items())
    print_table("Step", ["ms"], rows)


if __name__ == "__main__":
    main()
