"""A fitted PDD: scores through the serving matcher, and writes the knowledge base."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from dxlens.io.bundle import BundleWriter
from dxlens.models.blend import to_probabilities
from dxlens.models.pdd.knowledge import KnowledgeBase
from dxlens.models.pdd.model import PddModel, PddScore
from dxlens.models.pdd.records import Records
from dxlens.models.pdd.table import PatternTable
from dxlens.nlp.reading import Features
from dxlens_training.pdd.audit import audit
from dxlens_training.pdd.bitsets import Bitsets
from dxlens_training.pdd.clustering import best_unit, similarity
from dxlens_training.pdd.residuals import Floats

# Multiples of a power of two add up without rounding, in any order and in any client.
WEIGHT_STEP = 1 / 1024


def on_grid(weights: ArrayLike) -> Floats:
    return np.round(np.asarray(weights, np.float64) / WEIGHT_STEP) * WEIGHT_STEP


def as_rows(values: Any) -> sparse.csr_array:
    return sparse.csr_array(values, dtype=np.float32)


@dataclass(frozen=True)
class FittedPdd:
    """The table, and the training records: their values, their targets and each pattern's own."""

    table: PatternTable
    values: sparse.csr_array
    targets: NDArray[np.bool_]
    holders: Bitsets
    exclusive: bool

    @property
    def model(self) -> PddModel:
        return PddModel(self.table)

    @property
    def higher_order_share(self) -> float:
        """The share of all weight that lies on patterns of two or more conditions."""
        weight = self.table.weight
        higher = self.table.order[self.table.link_pattern] > 1
        return float(weight[higher].sum() / weight.sum()) if weight.any() else 0.0

    def logits(self, values: Any, max_order: int | None = None) -> Floats:
        """Shape (rows, labels). Patterns of more than `max_order` conditions are left out."""
        table = self.table
        if max_order is not None:
            kept = table.order[table.link_pattern] <= max_order
            table = replace(table, weight=table.weight * kept)
        model = PddModel(table)
        logits = [score.logits for score in _scores(model, values)]
        return np.array(logits).reshape(len(logits), len(model.bias))

    def matches(self, values: Any) -> sparse.csr_array:
        """Shape (rows, patterns): true where the row holds the pattern."""
        matched = [score.matched for score in _scores(self.model, values)]
        starts = np.cumsum([0, *map(len, matched)])
        stored = (
            np.ones(starts[-1], bool),
            np.concatenate([np.empty(0, np.int32), *matched]),
            starts,
        )
        return sparse.csr_array(stored, shape=(len(matched), len(self.table)))

    def coverage(self, values: Any) -> float:
        """The share of rows that hold a pattern."""
        return float(np.mean([len(score.matched) > 0 for score in _scores(self.model, values)]))

    def calibrated(self, scale: ArrayLike, shift: ArrayLike) -> Self:
        """The same patterns with `scale * logit + shift`, each one number or one a label."""
        table = self.table
        scales = np.broadcast_to(scale, table.bias.shape)
        weight = on_grid(table.weight * scales[table.link_label])
        bias = on_grid(table.bias * scales + shift)
        return replace(self, table=replace(table, weight=weight, bias=bias))

    def records(self, ids: Sequence[str], held_out_logits: Floats | None = None) -> Records:
        """The data section. Logits from other folds audit best: these weights saw the labels."""
        logits = self.logits(self.values) if held_out_logits is None else held_out_logits
        matches = self.matches(self.values)
        probabilities = to_probabilities(logits, self.exclusive)
        has_pattern = np.diff(matches.indptr) > 0
        verdict, backed = audit(probabilities, self.targets, has_pattern, self.exclusive)
        return Records(
            ids=np.array(ids, np.str_),
            holders=self.holders,
            labels=np.argwhere(self.targets).astype(np.int32),
            verdict=verdict,
            backed=backed,
            cluster=best_unit(similarity(self.table, matches)).astype(np.int32),
        )

    def knowledge(
        self, codes: Sequence[str], titles: Sequence[str], record_ids: Sequence[str]
    ) -> KnowledgeBase:
        return KnowledgeBase(self.table, codes, titles, lambda: self.records(record_ids))

    def save(
        self, writer: BundleWriter, record_ids: Sequence[str], held_out_logits: Floats | None = None
    ) -> None:
        self.table.save(writer)
        self.records(record_ids, held_out_logits).save(writer)


def _scores(model: PddModel, values: Any) -> Iterator[PddScore]:
    rows = as_rows(values)
    ids = rows.indices.astype(np.int32, copy=False)
    for start, end in pairwise(rows.indptr.tolist()):
        yield from model.score([Features(ids[start:end], rows.data[start:end])])
