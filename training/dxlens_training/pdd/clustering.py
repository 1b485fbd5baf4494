"""Step 7 without labels: a record joins the unit that it matches best."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dxlens.models.pdd.table import PatternTable
from dxlens_training.pdd.residuals import Floats

MAX_REFINING_ROUNDS = 50


def similarity(table: PatternTable, matches: sparse.csr_array) -> sparse.csr_array:
    """Shape (records, units): the cosine of a record's patterns and a unit's, up to a factor.

    A plain count would send every record to the largest unit.
    """
    scale = 1 / np.sqrt(np.bincount(table.unit))[table.unit]
    membership = (scale, (np.arange(len(table)), table.unit))
    return matches @ sparse.csr_array(membership, shape=(len(table), len(table.units)))


def best_unit(similarities: sparse.csr_array) -> NDArray[np.intp]:
    """The column that each record matches best, or -1 where it matches none."""
    best = np.full(similarities.shape[0], -1)
    matching = np.diff(similarities.indptr) > 0
    if matching.any():
        best[matching] = similarities.sorted_indices().argmax(axis=1)[matching]
    return best


def leading_units(similarities: sparse.csr_array, most: int) -> list[int]:
    """Greedily, the units that between them match the records best."""
    dense = similarities.toarray()
    matched = np.zeros((len(dense), 1))
    chosen: list[int] = []
    for _ in range(most):
        gain = np.maximum(dense - matched, 0).sum(axis=0)
        if not gain.any():
            break
        chosen.append(int(gain.argmax()))
        matched = np.maximum(matched, dense[:, chosen[-1:]])
    return sorted(chosen)


def refine_clusters(
    matches: sparse.csr_array, cluster: NDArray[np.intp]
) -> tuple[NDArray[np.intp], Floats]:
    """Move records to the nearest centroid until none moves, as k-means does.

    A centroid is the share of a cluster's records that hold each pattern, so patterns count
    even if their unit started no cluster. Returns the clusters left, and their centroids.
    """
    for _ in range(MAX_REFINING_ROUNDS):
        left = np.unique(cluster[cluster >= 0])
        members = cluster == left[:, None]
        centroids = members / members.sum(axis=1, keepdims=True) @ matches
        nearest = np.append(left, -1)[nearest_centroid(matches, centroids)]
        if (nearest == cluster).all():
            break
        cluster = nearest
    return left, centroids


def nearest_centroid(matches: sparse.csr_array, centroids: Floats) -> NDArray[np.intp]:
    """By Euclidean distance, or -1 for a record that holds no pattern."""
    if not len(centroids):
        return np.full(matches.shape[0], -1)
    closeness = matches @ centroids.T - np.square(centroids).sum(axis=1) / 2
    return np.where(np.diff(matches.indptr) > 0, closeness.argmax(axis=1), -1)
