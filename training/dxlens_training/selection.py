"""Which candidate features enter the vocabulary, and which of those anchor each label."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dxlens_training.pdd.origins import NAMING_ORIGINS, Seed
from dxlens_training.pdd.residuals import p_value, residual

# The labels share this many terms, beside those of their ICD wording.
TERM_BUDGET = 5_000
MAX_P_VALUE = 0.001
# Where a note has one label, all of it bears on that label, and weaker terms help too.
MAX_EXCLUSIVE_P_VALUE = 0.01
MAX_HINT_P_VALUE = 0.05

MANY_PATIENTS = 5
# How far from the label's base rate toward certainty an anchor's precision must surely lie.
MIN_ANCHOR_LIFT = 0.4
MAX_ANCHOR_P_VALUE = 1e-5
# Against the term's correlation with the label that it goes with best.
MIN_ANCHOR_RELATIVE_STRENGTH = 0.8
# Of the labels on the training notes, the share that must be stated in the lexicon's wording.
MIN_WORDED_SHARE = 0.4

_ROWS_AT_ONCE = 2_048


def select_features(
    counts: sparse.csr_matrix, targets: NDArray[np.bool_], seeds: Sequence[Seed], *, exclusive: bool
) -> NDArray[np.int64]:
    """Ascending candidate ids: the terms most surely tied to each label, and its wording."""
    records = len(targets)
    frequency = _frequency(counts, np.arange(records))
    support = targets.sum(axis=0)
    quota = np.ceil(TERM_BUDGET * np.sqrt(support) / max(np.sqrt(support).sum(), 1)).astype(int)
    chosen = np.zeros(counts.shape[1], bool)
    hints: list[list[int]] = [[] for _ in support]
    for seed in seeds:
        if seed.origin not in NAMING_ORIGINS:
            hints[seed.label] += seed.features
        else:
            chosen[list(seed.features)] = True
    for label, carriers in enumerate(targets.T):
        both = _frequency(counts, np.flatnonzero(carriers))
        seen = np.flatnonzero(both)
        p = p_value(both[seen], frequency[seen], support[label], records)
        best = np.flatnonzero(p <= (MAX_EXCLUSIVE_P_VALUE if exclusive else MAX_P_VALUE))
        chosen[seen[best[np.argsort(p[best], stable=True)[: quota[label]]]]] = True
        chosen[np.intersect1d(seen[p <= MAX_HINT_P_VALUE], hints[label]).astype(int)] = True
    return np.flatnonzero(chosen)


def find_anchors(
    values: sparse.csr_matrix,
    targets: NDArray[np.bool_],
    patients: Sequence[str],
    seeds: Sequence[Seed],
) -> list[list[int]]:
    """For each label, the features that were precise for it across many patients.

    A term that goes much better with another label is no anchor, unless it is in this label's own
    wording: "insulin" is common in kidney disease only because diabetes is.
    """
    # One note a patient, so that a patient with many stays cannot make a term look precise.
    notes = np.sort(np.unique(np.asarray(patients), return_index=True)[1])
    frequency = _frequency(values, notes)
    worded = {(seed.label, *seed.features) for seed in seeds}
    strongest = np.zeros(values.shape[1])
    precise: list[dict[int, float]] = []
    for carriers in targets[notes].T:
        both, support = _frequency(values, notes[carriers]), int(carriers.sum())
        strength = residual(both, frequency, support, len(notes))
        strongest = np.maximum(strongest, strength)
        base_rate = support / len(notes)
        seen = np.flatnonzero(both >= MANY_PATIENTS)
        surely = _lower_bound(both[seen], frequency[seen])
        passing = (surely >= base_rate + MIN_ANCHOR_LIFT * (1 - base_rate)) & (
            p_value(both[seen], frequency[seen], support, len(notes)) <= MAX_ANCHOR_P_VALUE
        )
        precise.append({int(feature): strength[feature] for feature in seen[passing]})
    return [
        [
            feature
            for feature, strength in features.items()
            if strength >= MIN_ANCHOR_RELATIVE_STRENGTH * strongest[feature]
            or (label, feature) in worded
        ]
        for label, features in enumerate(precise)
    ]


def wording_suffices(
    values: sparse.csr_matrix, targets: NDArray[np.bool_], wording: Mapping[int, int]
) -> bool:
    """Whether the lexicon reads these notes, given each label's wording feature.

    It does not read another language, where learned anchors are all that there is.
    """
    stated = values[:, list(wording.values())].toarray() > 0
    return bool((stated & targets[:, list(wording)]).sum() >= MIN_WORDED_SHARE * targets.sum())


def _frequency(counts: sparse.csr_matrix, rows: NDArray[np.intp]) -> NDArray[np.int64]:
    """How many of the rows hold each feature."""
    frequency = np.zeros(counts.shape[1], np.int64)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = counts[rows[start : start + _ROWS_AT_ONCE]]
        frequency += np.bincount(some.indices, minlength=len(frequency))
    return frequency


def _lower_bound(hits: NDArray[np.int64], trials: NDArray[np.int64]) -> NDArray[np.float64]:
    """The lower end of Wilson's 95% interval for a proportion."""
    z = 1.96
    spread = z * np.sqrt(hits * (1 - hits / trials) + z**2 / 4)
    return (hits + z**2 / 2 - spread) / (trials + z**2)
