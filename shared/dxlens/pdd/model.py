"""PDD at serving time: a label's logit is its bias plus the weights of the matched patterns."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dxlens.api.predictions import MatchedPattern
from dxlens.bundle import Bundle
from dxlens.features.reading import Features
from dxlens.pdd.matching import index_patterns, match
from dxlens.pdd.table import PatternTable


class PddScore(NamedTuple):
    """A logit for each label, and the ascending ids of the patterns that the row holds."""

    logits: NDArray[np.float64]
    matched: NDArray[np.int32]


class PddModel:
    def __init__(self, table: PatternTable) -> None:
        self.table = table
        self.bias = table.bias
        self._index = index_patterns(table)
        # Both are asked for on every note, and worked out once.
        self._listing = cache(self._list_patterns)
        self.features_of = cache(self._features_of)

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        return cls(PatternTable.load(bundle))

    def up_to_order(self, order: int) -> Self:
        """The same model with no weight on patterns of more conditions."""
        table = self.table
        kept = table.order[table.link_pattern] <= order
        return type(self)(replace(table, weight=table.weight * kept))

    def score(self, rows: Sequence[Features]) -> list[PddScore]:
        return [PddScore(*match(ids, values, *self._index)) for ids, values in rows]

    def patterns_for(self, score: PddScore, labels: Iterable[int]) -> list[list[MatchedPattern]]:
        """For each label, the matched patterns that add to its logit, heaviest first."""
        held = np.zeros(len(self.table.support), np.bool_)
        held[score.matched] = True
        holds = held.data.__getitem__
        listings = map(self._listing, labels)
        return [list(compress(patterns, map(holds, ids))) for ids, patterns in listings]

    def weights_of(self, label: int) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """The ids and weights of all the label's patterns, heaviest first."""
        links = np.flatnonzero(self.table.link_label == label)
        links = links[np.argsort(-self.table.weight[links], kind="stable")]
        return self.table.link_pattern[links], self.table.weight[links]

    def _features_of(self, pattern: int) -> tuple[int, ...]:
        return tuple(self.table.feature[self.table.conditions_of(pattern)].tolist())

    def _list_patterns(self, label: int) -> tuple[memoryview, list[MatchedPattern]]:
        table = self.table
        patterns, weights = self.weights_of(label)
        return patterns.data, [
            MatchedPattern(
                id=pattern,
                unit=table.unit_of(pattern),
                conditions=table.describe(pattern),
                weight=weight,
                support=int(table.support[pattern]),
                seeded=bool(table.seeded[pattern]),
            )
            for pattern, weight in zip(patterns.tolist(), weights.tolist(), strict=True)
        ]
