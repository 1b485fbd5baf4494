"""Where training starts: for each label, a few features and how strongly they point to it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.special import logit

ROUNDS = 6
# A feature starts from this many imagined notes without the label.
_DOUBT = 3.0
# A label's ICD wording starts from this many imagined notes with it, and as many without.
_TRUST = 1.5


class Links(NamedTuple):
    """Parallel arrays. A strength is in log odds, to be added to the label's `bias`."""

    features: NDArray[np.int64]
    labels: NDArray[np.int64]
    strengths: NDArray[np.float64]
    bias: NDArray[np.float64]


def find_links(values: csr_matrix, targets: NDArray[np.bool_], wording: NDArray[np.int64]) -> Links:
    """Each label takes its wording, then in turn the feature that best covers its other notes."""
    present = (values > 0).astype(np.float32).tocsc()
    holders = np.asarray(present.sum(axis=0)).T
    every = np.arange(targets.shape[1])
    covered = np.zeros_like(targets)
    rounds = []
    for turn in range(ROUNDS):
        hits = (present.T @ csr_matrix(targets & ~covered)).toarray()
        notes = holders - (present.T @ csr_matrix(covered)).toarray()
        precision = hits / (notes + _DOUBT)
        if turn == 0:
            best, found = np.maximum(wording, 0), wording >= 0
            chance = (hits[best, every] + _TRUST) / (notes[best, every] + 2 * _TRUST)
        else:
            best = (precision**2 * np.sqrt(hits)).argmax(axis=0)
            chance = precision[best, every]
            found = (hits[best, every] >= 2) & (chance > 0.25)
        covered[:, found] |= present[:, best[found]].toarray() > 0
        rounds.append((best[found], every[found], chance[found]))
    features, labels, chances = map(np.concatenate, zip(*rounds, strict=True))
    bias = logit(((targets & ~covered).sum(axis=0) + 0.5) / (len(targets) + 1))
    return Links(features, labels, logit(chances) - bias[labels], bias)
