"""What PDD's units and its patterns of two or more conditions add, on folds of the training data.

    DXLENS_DATA=/path/to/data python -m benchmarks.pdd_orders

No test split is read. PDD runs alone, uncalibrated, and only the labels that it learned can be hit.
"""

from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.metrics import balanced_accuracy_score, f1_score

from benchmarks.folds import fold
from dxlens.models.pdd.records import unpack
from dxlens_training.corpora.corpus import MIN_NOTES_A_LABEL
from dxlens_training.featurizing import value_matrix
from dxlens_training.pdd.binning import Column, discretise
from dxlens_training.pdd.bitsets import count, intersect, pack
from dxlens_training.pdd.discovery import pad
from dxlens_training.pdd.fitted import as_rows
from dxlens_training.pdd.fitting import fit_pdd
from dxlens_training.pdd.origins import Origin, Seed
from dxlens_training.pdd.residuals import Floats, discoveries, p_value
from dxlens_training.pdd.seeds import narrow_seeds
from dxlens_training.pdd.weights import fit_weights
from dxlens_training.selection import select_features

TASKS = {
    "CodiEsp, 50 commonest codes (micro-F1)": ("codiesp", 50),
    "CodiEsp, all codes (micro-F1)": ("codiesp", None),
    "Specialties (balanced accuracy)": ("mtsamples/specialties10.csv.gz", None),
}
THRESHOLD_LOGIT = -0.5


def without_units(
    values: csr_matrix,
    targets: NDArray[np.bool_],
    held: NDArray[np.bool_],
    seeds: Sequence[Seed],
    exclusive: bool,
) -> Floats:
    """The held notes' logits with no PCA, units or growth: the seeds, and each value that is
    linked to the label, get their weights as in PDD. `targets` are those of the other notes."""
    columns = [Column("")] * values.shape[1]
    ordered = discretise(as_rows(values[np.argsort(held, kind="stable")]), columns, None)
    holding = unpack(ordered.holders, len(held))
    training, scored = pack(holding[:, : len(targets)]), pack(holding[:, len(targets) :])
    origins = {}
    for label, carriers in enumerate(targets.T):
        counts = count(training & pack(carriers)), count(training), carriers.sum(), len(targets)
        linked = np.flatnonzero(discoveries(p_value(*counts))).tolist()
        origins |= {(label, (value,)): Origin.DATA for value in linked}
    for seed in seeds:
        origins[seed.label, tuple(ordered.feature.searchsorted(seed.features))] = seed.origin
    labels = np.array([label for label, _ in origins], np.int32)
    conditions = pad([each for _, each in origins])
    kinds = np.array(list(origins.values()), np.int8)
    weights, bias = fit_weights(training, conditions, labels, kinds, targets, exclusive)
    matched = unpack(intersect(scored, conditions), held.sum())
    return bias + matched.T @ csr_matrix(
        (weights, (np.arange(len(labels)), labels)), (len(labels), len(bias))
    )


def measure(path: Path, top: int | None) -> list[str]:
    corpus = fold(path, ("train", "dev"), top)
    examples = corpus.examples
    counts, targets, exclusive = examples.counts, examples.targets, examples.exclusive
    logits, shares = np.full((3, *targets.shape), -np.inf), []
    for held in corpus.held:
        labels = np.flatnonzero(targets[~held].sum(axis=0) >= MIN_NOTES_A_LABEL)
        known, place_of = (
            targets[~held][:, labels],
            dict(zip(labels, range(len(labels)), strict=True)),
        )
        seeds = [s._replace(label=place_of[s.label]) for s in examples.seeds if s.label in place_of]
        ids = select_features(counts[~held], known, seeds, exclusive=exclusive)
        vocabulary, seeds = examples.candidates.subset(ids), narrow_seeds(seeds, ids)
        values = value_matrix(vocabulary, counts[:, ids])
        pdd = fit_pdd(values[~held], known, vocabulary.names, exclusive=exclusive, seeds=seeds)
        logits[np.ix_(range(3), held, labels)] = [
            pdd.logits(values[held]),
            without_units(values, known, held, seeds, exclusive),
            pdd.logits(values[held], max_order=1),
        ]
        table = pdd.table
        grown = ((table.order > 1) & ~table.seeded)[table.link_pattern]
        shares.append((pdd.higher_order_share, table.weight[grown].sum() / table.weight.sum()))

    if exclusive:
        guesses = (logits - np.log(targets.mean(axis=0))).argmax(axis=2)
        scores = [balanced_accuracy_score(targets.argmax(axis=1), guess) for guess in guesses]
    else:
        scores = [f1_score(targets, each > THRESHOLD_LOGIT, average="micro") for each in logits]
    return [*(f"{s:.3f}" for s in scores), *(f"{s:.1%}" for s in np.mean(shares, axis=0))]


@click.command(help=__doc__)
@click.option("--data", envvar="DXLENS_DATA", required=True, type=click.Path(path_type=Path))
def main(data: Path) -> None:
    print("| Task | PDD | No units | Order 1 only | Weight on order 2 or more | On grown ones |")
    print("| --- " * 6 + "|")
    for task, (path, top) in TASKS.items():
        print(f"| {task} | {' | '.join(measure(data / path, top))} |", flush=True)


if __name__ == "__main__":
    main()
