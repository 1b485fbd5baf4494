"""Steps 3 and 4: splits a matrix of residuals into spaces, and each space into units."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh

from dxlens_training.pdd.residuals import Floats, discoveries, least_residual, p_value, residual

MAX_SPACES = 24


class Unit(NamedTuple):
    """A disentangled space unit. `members` are attribute values, the most central first."""

    space: int
    group: int
    subgroup: int
    members: NDArray[np.intp]


class Associations(NamedTuple):
    """The residual of each pair of attribute values, and whether it is significant."""

    residuals: Floats
    linked: NDArray[np.bool_]


def associate(shared: NDArray[np.int64], attribute: NDArray[np.intp], records: int) -> Associations:
    """`shared` counts the records of each pair. Two values of one attribute are not compared."""
    support = shared.diagonal()
    counts = (shared, support[:, None], support, records)
    apart = attribute[:, None] != attribute
    linked = np.zeros_like(apart)
    linked[apart] = discoveries(p_value(*counts)[apart])
    return Associations(residual(*counts) * apart, linked)


def components(residuals: Floats, most: int) -> tuple[Floats, Floats]:
    """The leading eigenvalues, and their vectors as rows.

    The analysis is uncentred, so the projections `value * outer(vector, vector)` of all the
    components sum to the residuals.
    """
    size = len(residuals)
    values, vectors = eigh(residuals, subset_by_index=(max(0, size - most), size - 1))
    vectors = vectors.T[::-1]
    # A vector's sign is arbitrary; this makes group 1 the end with the largest loading.
    largest = vectors[np.arange(len(vectors)), np.abs(vectors).round(9).argmax(axis=1)]
    return values[::-1], vectors * np.sign(largest)[:, None]


def disentangle(
    associations: Associations, records: int, *, one_source: bool = False, weak: bool = False
) -> Iterator[Unit]:
    """The units, numbered from 1: spaces by strength and subgroups by their strongest member.

    A value joins a group if it has a significant entry in the space. With `one_source`, all values
    are known to have one cause, which is the first space: there a significant coordinate is enough,
    and with `weak` any coordinate.
    """
    if not associations.linked.any():
        return
    least = least_residual(records)
    values, vectors = components(associations.residuals, MAX_SPACES)
    for space, (value, vector) in enumerate(zip(values, vectors, strict=True), 1):
        known = one_source and space == 1
        if not known and value * np.square(vector).max() <= least:
            continue
        for group, loading in enumerate((vector, -vector), 1):
            order = np.argsort(-loading.round(9), stable=True)
            # A value's largest entry in the projection is the one with the end's leading value.
            partner = 1 if known else max(loading.max(), 0)
            end = order[value * partner * loading[order] > (0 if known and weak else least)]
            for subgroup, members in enumerate(_connected(end, associations.linked), 1):
                yield Unit(space, group, subgroup, members)


def _connected(members: NDArray[np.intp], linked: NDArray[np.bool_]) -> Iterator[NDArray[np.intp]]:
    """The sets of two or more members that are linked to each other and not to the rest."""
    links = linked[members[:, None], members]
    left = links.sum(axis=1) > 0
    while left.any():
        reached = np.zeros_like(left)
        fresh = np.arange(len(left)) == left.argmax()
        while fresh.any():
            reached |= fresh
            fresh = links[fresh].any(axis=0) & ~reached
        left &= ~reached
        yield members[reached]
