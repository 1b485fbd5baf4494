"""Finds the patterns that one sparse row holds, and adds up their weights."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dxlens.kernels.compiling import kernel
from dxlens.models.pdd.table import PatternTable

# What is read together lies together in memory.
_CONDITION = np.dtype([("pattern", np.int32), ("low", np.float32), ("high", np.float32)])
_LINK = np.dtype([("label", np.int32), ("weight", np.float64)])


def index_patterns(table: PatternTable) -> tuple[NDArray[Any], ...]:
    """The arguments of `match` that follow the row: each feature's conditions, and the links."""
    pattern, slot = np.nonzero(table.conditions >= 0)
    condition = table.conditions[pattern, slot]
    by_feature = np.argsort(table.feature[condition], kind="stable")
    pattern, condition = pattern[by_feature], condition[by_feature]
    feature, low, high = table.feature[condition], table.low[condition], table.high[condition]
    starts = np.searchsorted(feature, np.arange(feature.max(initial=-1) + 2))
    unmet_at_zero = np.bincount(pattern[(low >= 0) | (high < 0)], None, len(table)).astype(np.uint8)
    conditions, links = np.empty(len(pattern), _CONDITION), np.empty(len(table.weight), _LINK)
    conditions["pattern"], conditions["low"], conditions["high"] = pattern, low, high
    links["label"], links["weight"] = table.link_label, table.weight
    link_starts = table.link_starts().astype(np.uint32)
    return starts.astype(np.uint32), conditions, unmet_at_zero, link_starts, links, table.bias


def match(
    ids: NDArray[np.int32],
    values: NDArray[np.float32],
    starts: NDArray[np.uint32],
    conditions: NDArray[Any],
    unmet_at_zero: NDArray[np.uint8],
    link_starts: NDArray[np.uint32],
    links: NDArray[Any],
    bias: NDArray[np.float64],
) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """Starts from a row of zeros, so that only the features the row holds cost any time."""
    unmet, logits = unmet_at_zero.copy(), bias.copy()
    _meet_conditions(ids, values, starts, conditions, unmet)
    matched = (unmet == 0).nonzero()[0].astype(np.int32)
    _add_weights(matched, link_starts, links, logits)
    return logits, matched


@kernel
def _meet_conditions(
    ids: NDArray[np.int32],
    values: NDArray[np.float32],
    starts: NDArray[np.uint32],
    conditions: NDArray[Any],
    unmet: NDArray[np.uint8],
) -> None:
    for at in range(min(len(ids), len(values))):
        feature, value = ids[at], values[at]
        if 0 <= feature < len(starts) - 1:
            for row in range(starts[feature], starts[feature + 1]):
                low, high = conditions[row].low, conditions[row].high
                unmet[conditions[row].pattern] += int((low < 0) & (high >= 0))
                unmet[conditions[row].pattern] -= int((low < value) & (value <= high))


@kernel
def _add_weights(
    matched: NDArray[np.int32],
    link_starts: NDArray[np.uint32],
    links: NDArray[Any],
    logits: NDArray[np.float64],
) -> None:
    for at in range(len(matched)):
        for link in range(link_starts[matched[at]], link_starts[matched[at] + 1]):
            logits[links[link].label] += links[link].weight
