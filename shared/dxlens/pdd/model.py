"""PDD at serving time: a label's logit is its bias plus the weights of the matched patterns."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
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
        self._listings: dict[int, list[MatchedPattern]] = {}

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
        held = set(score.matched.tolist())
        return [
            [pattern for pattern in self._listing(label) if pattern.id in held] for label in labels
        ]

    def weights_of(self, label: int) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """The ids and weights of all the label's patterns, heaviest first."""
        links = np.flatnonzero(self.table.link_label == label)
        links = links[np.argsort(-self.table.weight[links], kind="stable")]
        return self.table.link_pattern[links], self.table.weight[links]

    def features_of(self, pattern: int) -> list[int]:
        return self.table.feature[self.table.conditions_of(pattern)].tolist()

    def _listing(self, label: int) -> list[MatchedPattern]:
        listing = self._listings.get(label)
        if listing is None:
            table = self.table
            patterns, weights = self.weights_of(label)
            listing = self._listings[label] = [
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
        return listing
