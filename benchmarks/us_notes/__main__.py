"""Precision and recall of the suggested codes on US notes, at the three-character level.

Run as `python -m benchmarks.us_notes [development|held_out]`. The labels are model-labelled and
leave out status and external-cause codes (V to Z), so such suggestions are not scored.
"""

import csv
from pathlib import Path

import click
import numpy as np

import dxlens
from benchmarks.notes import samples_by_id
from dxlens.api.predictions import Prediction

SYMPTOMS = "R"


def scored(prediction: Prediction) -> set[str]:
    return {c.code[:3] for c in prediction.codes if c.suggested and c.code[0] not in "VWXYZ"}


def report(name: str, pairs: list[tuple[set[str], set[str]]]) -> None:
    counts = np.array([(len(got & wanted), len(got), len(wanted)) for got, wanted in pairs])
    draws = np.random.default_rng(0).integers(len(counts), size=(2000, len(counts)))
    resampled = counts[draws].sum(axis=1)
    totals = counts.sum(axis=0)
    for measure, column in ("precision", 1), ("recall", 2):
        low, high = np.quantile(resampled[:, 0] / resampled[:, column], [0.025, 0.975])
        print(
            f"{name}: {measure} {totals[0] / totals[column]:.3f} ({low:.2f} to {high:.2f}), "
            f"{totals[0]} of {totals[column]}"
        )


def show_errors(prediction: Prediction, text: str, wanted: set[str]) -> None:
    got = scored(prediction)
    for code in [*prediction.codes, *prediction.excluded]:
        category = code.code[:3]
        extra = getattr(code, "suggested", False) and category in got - wanted
        if code.evidence and (extra or category in wanted - got):
            first = code.evidence[0]
            why = "extra" if extra else getattr(code, "reason", "not suggested")
            context = text[max(0, first.start - 50) : first.end + 30]
            print(f"{prediction.id} {why} {code.code} [{first.text}] {context!r}")
    print(prediction.id, "missed", *sorted(wanted - got))


@click.command(help=__doc__)
@click.argument("part", type=click.Choice(["development", "held_out"]), default="development")
@click.option("--errors", is_flag=True, help="List each extra and missed code.")
@click.option("--model", type=click.Path(exists=True), help="A bundle, in place of the demo.")
def main(part: str, errors: bool, model: str | None) -> None:
    coder = dxlens.load(model)
    pairs = []
    for row in csv.DictReader(Path(__file__).with_name(f"{part}.csv").read_text().splitlines()):
        text, wanted = samples_by_id()[row["id"]], set(row["codes"].split())
        prediction = coder.predict(text, id=row["id"])
        pairs.append((scored(prediction), wanted))
        if errors:
            show_errors(prediction, text, wanted)
    report("All codes", pairs)
    symptoms = {code for pair in pairs for side in pair for code in side if code[0] == SYMPTOMS}
    report("Without R codes", [(got - symptoms, wanted - symptoms) for got, wanted in pairs])


if __name__ == "__main__":
    main()
