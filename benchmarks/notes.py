"""Notes the size of a discharge summary, joined from MTSamples, for the benchmarks."""

import gzip
import json
import os
import random
from collections.abc import Iterator
from functools import cache
from pathlib import Path

# For str.translate: typographic marks, accents and an emoji, in place of plain characters.
NON_ASCII = str.maketrans({"'": "’", "-": "–", "y": "ý", "%": "😀"})


@cache
def samples_by_id() -> dict[str, str]:
    """The texts of the MTSamples notes, from the folder that DXLENS_DATA names."""
    folder = os.environ.get("DXLENS_DATA")
    if not folder:
        raise SystemExit("Set DXLENS_DATA to the folder that holds mtsamples/notes.jsonl.gz.")
    with gzip.open(Path(folder) / "mtsamples" / "notes.jsonl.gz", "rt", encoding="utf-8") as rows:
        return {note["id"]: note["text"] for note in map(json.loads, rows)}


@cache
def samples() -> list[str]:
    return list(samples_by_id().values())


def generate(count: int, characters: int = 10_000, seed: int = 0) -> Iterator[str]:
    """`count` notes of exactly that length. A longer run starts with the notes of a shorter one."""
    choose = random.Random(seed).choice
    for _ in range(count):
        parts, length = [], 0
        while length < characters:
            parts.append(choose(samples()) + "\n\n")
            length += len(parts[-1])
        yield "".join(parts)[:characters]


def unrepeated(characters: int = 10_000, seed: int = 0) -> list[str]:
    """All the samples in a random order, cut into notes of that length. No passage comes twice."""
    shuffled = random.Random(seed).sample(samples(), len(samples()))
    text = "\n\n".join(dict.fromkeys(shuffled))
    return [text[end - characters : end] for end in range(characters, len(text), characters)]
