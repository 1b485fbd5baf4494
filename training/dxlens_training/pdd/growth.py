"""Step 5: grows patterns of two or more conditions among the members of one unit."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from dxlens_training.pdd.bitsets import Bitsets, count, intersect, overlap
from dxlens_training.pdd.residuals import (
    discoveries,
    least_residual,
    p_value,
    pattern_residual,
)

MAX_MEMBERS = 40
MIN_SUPPORT = 3
KEPT_PER_ORDER = 50


def grow(
    holders: Bitsets,
    attribute: NDArray[np.intp],
    records: int,
    max_order: int,
    label: Bitsets | None = None,
) -> Iterator[NDArray[np.int32]]:
    """Patterns, as rows of `holders`, which lists the strongest members first.

    A pattern must exceed independence, and the value that it adds must improve on its parent.
    Given the records of a label, the label counts as one of the pattern's values.
    """
    holders, attribute = holders[:MAX_MEMBERS], attribute[:MAX_MEMBERS]
    support = count(holders)
    label_share = [] if label is None else [count(label) / records]
    parents = np.arange(len(holders), dtype=np.int32)[:, None]
    for _ in range(1, max_order):
        held = intersect(holders, parents)
        if label is None:
            both = overlap(held, holders)
            p = p_value(both, count(held)[:, None], support, records)
        else:
            both, together = overlap(held & label, holders), overlap(held, holders)
            # Each half must sharpen the other: "failure" adds nothing to "renal failure".
            p = np.maximum(
                p_value(both, count(held & label)[:, None], together, count(held)[:, None]),
                p_value(both, count(holders & label), together, support),
            )
        new = (attribute[parents][:, :, None] != attribute).all(axis=1)
        passing = np.zeros_like(new)
        passing[new] = discoveries(p[new])
        parent, added = np.nonzero(passing & (both >= MIN_SUPPORT))
        if not len(parent):
            return
        grown = np.sort(np.column_stack([parents[parent], added.astype(np.int32)]))
        shares = np.column_stack([support[grown] / records, np.tile(label_share, (len(grown), 1))])
        strong = pattern_residual(both[parent, added], shares, records) > least_residual(records)
        ranked = grown[strong][np.argsort(p[parent, added][strong], stable=True)]
        first = np.sort(np.unique(ranked, axis=0, return_index=True)[1])
        parents = ranked[first[:KEPT_PER_ORDER]]
        yield from parents
