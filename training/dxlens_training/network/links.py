"""For each label, a few features that point to it, and a first guess at how strongly."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.special import logit

from dxlens.models.blend import Floats
from dxlens_training.pdd.sources import Seed, Source

_TERMS_A_LABEL = 4
_LEAST_NOTES = 2
_LEAST_PRECISION = 0.2
# A term's precision is counted as if it were also in this many notes without the label.
_DOUBT = 6.0
# A wording's is counted as if it were in this many more with the label, and as many without.
_TRUST = 1.5
# Training starts halfway to these guesses, which leaves the other features something to learn.
_CAUTION = 0.5


class Links(NamedTuple):
    """The first four are parallel. A strength is in log odds, on top of the label's `bias`.

    closest: for each feature, the label that it is linked to or else goes with best.
    """

    features: NDArray[np.int64]
    labels: NDArray[np.int64]
    strengths: Floats
    sources: NDArray[np.int64]
    bias: Floats
    closest: NDArray[np.int64]


def find_links(values: csr_matrix, targets: NDArray[np.bool_], seeds: Sequence[Seed]) -> Links:
    """Each label takes its ICD wording, then in turn the term that best covers its other notes."""
    holders = (values > 0).astype(np.float32).T.tocsr()
    frequency = holders.getnnz(axis=1)[:, None].astype(np.float32)
    notes, support = len(targets), targets.sum(axis=0)
    every = np.arange(len(support))
    hits = (holders @ csr_matrix(targets)).toarray()
    closest = ((hits - frequency * support / notes) / np.sqrt(support)).argmax(axis=1)

    links = {(s.features[0], s.label): (0.0, s.source) for s in seeds if len(s.features) == 1}
    best = np.full(len(support), -1)
    for (feature, label), (_, source) in links.items():
        if source == Source.WORDING:
            best[label] = feature
    found, source = best >= 0, Source.WORDING
    precision = (hits[best, every] + _TRUST) / (frequency[best, 0] + 2 * _TRUST)
    covered, trials = np.zeros_like(targets), np.repeat(frequency + _DOUBT, len(support), axis=1)
    for _ in range(1 + _TERMS_A_LABEL):
        newly = holders[best].astype(bool).T.toarray() & found & ~covered
        covered |= newly
        links |= {(best[label], label): (precision[label], source) for label in every[found]}
        hits -= (holders @ csr_matrix(newly & targets)).toarray()
        trials -= (holders @ csr_matrix(newly)).toarray()
        best = ((hits / trials) ** 2 * np.sqrt(hits)).argmax(axis=0)
        precision, source = hits[best, every] / trials[best, every], Source.DATA
        found = (hits[best, every] >= _LEAST_NOTES) & (precision > _LEAST_PRECISION)

    features, labels = np.array(list(links), np.int64).reshape(-1, 2).T
    precisions, sources = np.array(list(links.values())).reshape(-1, 2).T
    uncovered = logit(((targets & ~covered).sum(axis=0) + 0.5) / (notes + 1))
    strengths = _CAUTION * np.maximum(logit(precisions) - uncovered[labels], 0)
    bias = _CAUTION * uncovered + (1 - _CAUTION) * logit((support + 0.5) / (notes + 1))
    strongest_last = np.argsort(strengths, kind="stable")
    closest[features[strongest_last]] = labels[strongest_last]
    return Links(features, labels, strengths, sources.astype(np.int64), bias, closest)
