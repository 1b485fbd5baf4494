"""Kernels check no index, so a wrong size would corrupt memory. Here they are compiled to check."""

import os
import random
import subprocess
import sys
from pathlib import Path

import dxlens
from dxlens.api.notes import Note
from dxlens.api.predictions import Prediction

SAMPLES = Path(dxlens.__file__).parent / "samples"
LEADS = ["", "History of ", "Mother had ", "No ", "Possible ", "\nASSESSMENT:\n1. "]
REPEATED = [
    "gout ",
    "liver, ",
    "liver and bone metastases, ",
    "of ",
    "CKD, CHF, HTN, DM. ",
    "?",
    "é’",
    "N/V/D: N ",
    "colon period ",
    "\n- A b: gout",
]


def awkward_notes(coder):
    draw, code_set = random.Random(0), coder.composer.code_set
    titles = [code_set.title(draw.randrange(len(code_set))) for _ in range(3_000)]
    learned = [code.title for code in coder.model().codes]
    words = " ".join(path.read_text("utf-8") for path in sorted(SAMPLES.glob("*.txt"))).split(" ")
    yield Note(". ".join(titles + learned) + " ".join(words) * 30)
    for piece in REPEATED:
        yield Note(f"a {piece * 3_000}", top_k=1_000)
    for _ in range(400):
        size = draw.choice([1, 2, 5, 60, 400])
        parts = [
            draw.choice(LEADS) + draw.choice(draw.choice([titles, learned]))
            if draw.random() < 0.3
            else draw.choice(words)
            for _ in range(size)
        ]
        yield Note(
            "a " * draw.randrange(2)
            + draw.choice([" ", ", ", " and ", "\n"]).join(parts)
            + "."[:size],
            top_k=draw.choice([0, 1, 10, 200]),
            setting=draw.choice(["inpatient", "outpatient"]),
            all_mentions=draw.random() < 0.2,
        )


def test_no_kernel_leaves_its_arrays(tmp_path):
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_OPT": "0"}
    subprocess.run([sys.executable, __file__], env=os.environ | checked, check=True)


if __name__ == "__main__":
    coder = dxlens.load()
    notes = list(awkward_notes(coder))
    coder.scorer.score(notes)
    # The rules are plain Python and slow on such notes, but they too call kernels.
    for result in coder.predict_batch([note for note in notes if len(note.text) < 2_000][:100]):
        assert isinstance(result, Prediction)
