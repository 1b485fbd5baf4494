"""PDD at serving time: a label's logit is its bias plus the weights of the matched patterns."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dxlens.api.predictions import MatchedPattern
from dxlens.io.bundle import Bundle
from dxlens.models.pdd.links import held_links, links_by_label
from dxlens.models.pdd.matching import index_patterns, match
from dxlens.models.pdd.table import PatternTable
from dxlens.nlp.reading import Features


class PddScore(NamedTuple):
    """A logit for each label, and the ascending ids of the patterns that the row holds."""

    logits: NDArray[np.float64]
    matched: NDArray[np.int32]


class PddModel:
    def __init__(self, table: PatternTable) -> None:
        self.table = table
        self.bias = table.bias
        self._index = index_patterns(table)
        self.links = links_by_label(table)
        self._worded: list[MatchedPattern | None] = [None] * len(table.weight)

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        return cls(PatternTable.load(bundle))

    def score(self, rows: Sequence[Features]) -> list[PddScore]:
        return [PddScore(*match(ids, values, *self._index)) for ids, values in rows]

    def patterns_for(self, score: PddScore, labels: Iterable[int]) -> list[list[MatchedPattern]]:
        """For each label, the matched patterns that add to its logit, heaviest first."""
        return list(map(self.patterns_of, held_links(self.links, score.matched, labels)))

    def patterns_of(self, links: list[int]) -> list[MatchedPattern]:
        worded = self._worded
        return [worded[link] or self._word(link) for link in links]

    def features_of(self, pattern: int) -> tuple[int, ...]:
        return tuple(feature for feature in self.links.features[pattern].tolist() if feature >= 0)

    def _word(self, link: int) -> MatchedPattern:
        table, pattern = self.table, int(self.links.pattern[link])
        worded = self._worded[link] = MatchedPattern(
            id=pattern,
            unit=table.unit_of(pattern),
            conditions=table.describe(pattern),
            weight=float(self.links.weight[link]),
            support=int(table.support[pattern]),
            seeded=bool(table.seeded[pattern]),
        )
        return worded
