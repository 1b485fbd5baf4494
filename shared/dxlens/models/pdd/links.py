"""Each label's weighted patterns, heaviest first, and those of them that a note holds."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dxlens.kernels.compiling import Ints, Longs
from dxlens.models.pdd.table import PatternTable


class Links(NamedTuple):
    """A label's links are those from `starts[label]` up to `starts[label + 1]`.

    features: by pattern, the feature of each of its conditions, padded with -1.
    """

    starts: Longs
    pattern: Ints
    weight: NDArray[np.float64]
    features: Ints


def links_by_label(table: PatternTable) -> Links:
    order = np.lexsort((-table.weight, table.link_label))
    starts = np.searchsorted(table.link_label[order], np.arange(len(table.bias) + 1))
    features = np.append(table.feature, -1)[table.conditions].astype(np.int32)
    return Links(starts, table.link_pattern[order], table.weight[order], features)


def held_links(links: Links, matched: Ints, labels: Iterable[int]) -> Iterator[list[int]]:
    """For each label, its links whose patterns matched. A label of -1 has none."""
    held = np.zeros(len(links.features), np.bool_)
    held[matched] = True
    for label in labels:
        first, after = links.starts[label : label + 2].tolist() if label >= 0 else (0, 0)
        yield (held.take(links.pattern[first:after]).nonzero()[0] + first).tolist()
