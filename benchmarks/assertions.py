"""Assertions against the NegEx and ConText test kit, which is a development set here.

Run as `DXLENS_DATA=/path/to/data python -m benchmarks.assertions [--errors]`. Each sentence is read
alone, and its marked span takes the assertion of its first word.
"""

import gzip
import json
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

from dxlens.api.notes import Note
from dxlens.io.bundle import Bundle
from dxlens.nlp.features.featurizer import Featurizer
from dxlens.nlp.reading import Assertion


def labels_of(row: dict[str, Any]) -> dict[Assertion, bool]:
    return {
        Assertion.NEGATED: row["negation"] == "negated",
        Assertion.HYPOTHETICAL: row["temporality"] == "not particular",
        Assertion.HISTORICAL: row["temporality"] == "historical",
        Assertion.FAMILY: row["experiencer"] != "patient",
    }


def assertion_of(row: dict[str, Any], featurizer: Featurizer) -> Assertion:
    tokens = featurizer.read([Note(row["text"])])[0].tokens
    return Assertion(tokens["assertion"][tokens["end"].searchsorted(row["span"][0], "right")])


def main() -> None:
    path = Path(os.environ["DXLENS_DATA"], "context_kit", "sentences.jsonl.gz")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    featurizer = Featurizer.load(Bundle())
    found = [assertion_of(row, featurizer) for row in rows]
    print("| Assertion | Mentions | Precision | Recall | F1 |\n| --- | --- | --- | --- | --- |")
    for assertion in labels_of(rows[0]):
        true = np.array([labels_of(row)[assertion] for row in rows])
        given = np.array(found) == assertion
        right = (true & given).sum()
        scores = right / given.sum(), right / true.sum(), 2 * right / (given.sum() + true.sum())
        print(f"| {assertion.name.lower()} | {true.sum()} |", *(f"{s:.2f} |" for s in scores))
        for at in np.flatnonzero(true != given) if "--errors" in sys.argv else ():
            text, (start, end) = rows[at]["text"], rows[at]["span"]
            marked = f"{text[:start]}[{text[start:end]}|{found[at].name}]{text[end:]}"
            print(f"    {assertion.name} {true[at]}: {marked}")


if __name__ == "__main__":
    main()
