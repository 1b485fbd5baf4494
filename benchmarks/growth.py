"""How the time grows when a note or an encounter names ever more different codes.

Run: python -m benchmarks.growth
"""

import gc
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import dxlens
from benchmarks.timing import print_table
from benchmarks.warming import warmed_coder
from dxlens_services.runtime.service import COLLECTION_THRESHOLD
from tests.support.titles import listed_titles

SIZES = {"100 KB": 100_000, "1 MB": 1_000_000}
NOTE_CHARACTERS = 10_000


def as_one_note(coder: dxlens.Coder, text: str) -> object:
    return coder.predict(text)


def as_an_encounter(coder: dxlens.Coder, text: str) -> object:
    starts = range(0, len(text), NOTE_CHARACTERS)
    return coder.predict_encounter([text[at : at + NOTE_CHARACTERS] for at in starts])


def seconds(code: Callable[[dxlens.Coder, str], object], characters: int) -> float:
    """In a process of its own, so that no size gains from what another left in the memos."""
    coder = warmed_coder()
    text = listed_titles(coder.composer.code_set, characters)
    gc.freeze()
    gc.set_threshold(COLLECTION_THRESHOLD)
    started = time.process_time()
    code(coder, text)
    return time.process_time() - started


def main() -> None:
    rows = {}
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for name, code in {"One note": as_one_note, "An encounter": as_an_encounter}.items():
            cells = {size: pool.submit(seconds, code, n).result() for size, n in SIZES.items()}
            rows[name] = cells | {"Ratio": cells["1 MB"] / cells["100 KB"]}
    print_table("CPU seconds", [*SIZES, "Ratio"], rows.items())


if __name__ == "__main__":
    main()
