"""The time that an encounter takes, by its number of 10 KB notes, and that of its claim checks.

DXLENS_DATA=... python -m benchmarks.encounter_speed
"""

import random
import statistics
import time
from collections.abc import Callable

import dxlens
from benchmarks.notes import samples

NOTE_CHARACTERS = 10_000
REPEATS = 7


def median_ms(run: Callable[[int], object]) -> float:
    """After one pass over the same inputs, so that each code has been looked up once."""
    times = []
    for repeat in [*range(REPEATS)] * 2:
        start = time.process_time()
        run(repeat)
        times.append(time.process_time() - start)
    return statistics.median(times[REPEATS:]) * 1000


def main() -> None:
    text = "\n\n".join(samples())
    notes = [text[at : at + NOTE_CHARACTERS] for at in range(0, len(text), NOTE_CHARACTERS)]
    coder = dxlens.load()
    for count in (1, 5, 20, 80):

        def code(repeat: int, count: int = count) -> object:
            return coder.predict_encounter(notes[repeat * count : (repeat + 1) * count])

        print(f"{count:>3} notes: {median_ms(code):6.1f} ms")
    code_set = coder.composer.code_set
    billable = [code_set.code(at) for at in range(len(code_set)) if code_set.billable(at)]
    chance = random.Random(0)
    for count in (25, 250, 1000):

        def check(repeat: int, count: int = count) -> object:
            # In a new order each time, so that no DRG is remembered from the pass before.
            return coder.check_claim(chance.sample(billable[repeat::60][:count], count))

        print(f"A check of {count:>4} codes: {median_ms(check):6.1f} ms")


if __name__ == "__main__":
    main()
