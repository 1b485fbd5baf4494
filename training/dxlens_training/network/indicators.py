"""For each label, a few features that indicate it, and a first estimate of how strongly."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.special import logit

from dxlens.models.blend import Floats
from dxlens_training.pdd.origins import Origin, Seed

_TERMS_A_LABEL = 4
_LEAST_NOTES = 2
_LEAST_PRECISION = 0.2
# A term's precision is counted as if it were also in this many notes without the label.
_PRIOR_MISSES = 6.0
# A wording's is counted as if it were in this many more with the label, and as many without.
_WORDING_PRIOR_NOTES = 1.5
# Training starts halfway to these guesses, which leaves the other features something to learn.
_SHRINKAGE = 0.5


class Indicators(NamedTuple):
    """The first four have an entry an indicator. A strength is in log-odds, on top of `bias`.

    best_label: for each feature, the label that it indicates, or else goes with best.
    """

    features: NDArray[np.int64]
    labels: NDArray[np.int64]
    strengths: Floats
    origins: NDArray[np.int64]
    bias: Floats
    best_label: NDArray[np.int64]


def find_indicators(
    values: csr_matrix, targets: NDArray[np.bool_], seeds: Sequence[Seed]
) -> Indicators:
    """Each label takes its ICD wording, then in turn the term that best covers its other notes."""
    holders = (values > 0).astype(np.float32).T.tocsr()
    frequency = holders.getnnz(axis=1)[:, None].astype(np.float32)
    notes, support = len(targets), targets.sum(axis=0)
    every = np.arange(len(support))
    hits = (holders @ csr_matrix(targets)).toarray()
    best_label = ((hits - frequency * support / notes) / np.sqrt(support)).argmax(axis=1)

    indicators = {(s.features[0], s.label): (0.0, s.origin) for s in seeds if len(s.features) == 1}
    best = np.full(len(support), -1)
    for (feature, label), (_, origin) in indicators.items():
        if origin == Origin.WORDING:
            best[label] = feature
    found, origin = best >= 0, Origin.WORDING
    precision = (hits[best, every] + _WORDING_PRIOR_NOTES) / (
        frequency[best, 0] + 2 * _WORDING_PRIOR_NOTES
    )
    covered, trials = (
        np.zeros_like(targets),
        np.repeat(frequency + _PRIOR_MISSES, len(support), axis=1),
    )
    for _ in range(1 + _TERMS_A_LABEL):
        newly = holders[best].astype(bool).T.toarray() & found & ~covered
        covered |= newly
        indicators |= {(best[label], label): (precision[label], origin) for label in every[found]}
        hits -= (holders @ csr_matrix(newly & targets)).toarray()
        trials -= (holders @ csr_matrix(newly)).toarray()
        best = ((hits / trials) ** 2 * np.sqrt(hits)).argmax(axis=0)
        precision, origin = hits[best, every] / trials[best, every], Origin.DATA
        found = (hits[best, every] >= _LEAST_NOTES) & (precision > _LEAST_PRECISION)

    features, labels = np.array(list(indicators), np.int64).reshape(-1, 2).T
    precisions, origins = np.array(list(indicators.values())).reshape(-1, 2).T
    uncovered = logit(((targets & ~covered).sum(axis=0) + 0.5) / (notes + 1))
    strengths = _SHRINKAGE * np.maximum(logit(precisions) - uncovered[labels], 0)
    bias = _SHRINKAGE * uncovered + (1 - _SHRINKAGE) * logit((support + 0.5) / (notes + 1))
    strongest_last = np.argsort(strengths, kind="stable")
    best_label[features[strongest_last]] = labels[strongest_last]
    return Indicators(features, labels, strengths, origins.astype(np.int64), bias, best_label)
