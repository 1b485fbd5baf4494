"""Each label's weighted patterns, heaviest first, and those of them that a note holds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dxlens.kernels.compiling import Ints, Longs, kernel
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


@kernel
def held_links(links: Links, matched: Ints, labels: Ints) -> tuple[Ints, Ints]:
    """The links of these labels whose patterns matched, and the bounds of each label's among them.

    A label of -1 has none.
    """
    held, room = np.zeros(len(links.features), np.bool_), 1
    for pattern in matched:
        held[pattern] = True
    for label in labels:
        room += 0 if label < 0 else links.starts[label + 1] - links.starts[label]
    found, bounds = np.empty(room, np.int32), np.zeros(len(labels) + 1, np.int32)
    count = 0
    for at, label in enumerate(labels):
        if label >= 0:
            for link in range(links.starts[label], links.starts[label + 1]):
                found[count] = link
                count += held[links.pattern[link]]
        bounds[at + 1] = count
    return found[:count], bounds
