"""Fits the decision that ships with the package, and writes it into the source tree.

Run as `python -m dxlens_training.decision DATA`, where DATA holds mtsamples/notes.jsonl.gz.
"""

from pathlib import Path

import click
import msgspec

from dxlens.coder import load
from dxlens.coding.decision.model import SHIPPED, DecisionModel
from dxlens_training.decision import labels
from dxlens_training.decision.examples import examples_of
from dxlens_training.decision.fitting import fit_decision


def readable(model: DecisionModel) -> str:
    """JSON with one pattern a line."""
    lines = (msgspec.json.format(msgspec.json.encode(each), indent=0) for each in model.patterns)
    patterns = b",\n".join(lines).decode()
    return (
        f'{{"bias": {model.bias}, "threshold": {model.threshold}, "patterns": [\n{patterns}\n]}}\n'
    )


@click.command(help=__doc__)
@click.argument("data", envvar="DXLENS_DATA", type=click.Path(exists=True, path_type=Path))
def main(data: Path) -> None:
    labelled = labels.mtsamples(data) + labels.written()
    examples = examples_of(load(), labelled)
    model = fit_decision(examples)
    Path(str(SHIPPED)).write_text(readable(model))
    click.echo(
        f"Wrote {len(model.patterns)} patterns, from {len(examples):,} candidates of "
        f"{len(labelled)} encounters, to {SHIPPED}."
    )


if __name__ == "__main__":
    main()
