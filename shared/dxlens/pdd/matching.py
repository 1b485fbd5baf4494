"""Finds the patterns that one sparse row holds, and adds up their weights."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dxlens.pdd.table import PatternTable
from dxlens.text.compiling import kernel


def index_patterns(table: PatternTable) -> tuple[NDArray[Any], ...]:
    """The arguments of `match` that follow the row: each feature's conditions, and the links."""
    pattern, slot = np.nonzero(table.conditions >= 0)
    condition = table.conditions[pattern, slot]
    by_feature = np.argsort(table.feature[condition], kind="stable")
    pattern, condition = pattern[by_feature], condition[by_feature]
    feature, low, high = table.feature[condition], table.low[condition], table.high[condition]
    starts = np.searchsorted(feature, np.arange(feature.max(initial=-1) + 2))
    unmet_at_zero = np.bincount(pattern[(low >= 0) | (high < 0)], minlength=len(table))
    return (
        starts,
        pattern.astype(np.int32),
        low,
        high,
        unmet_at_zero.astype(np.int8),
        table.link_starts(),
        table.link_label,
        table.weight,
        table.bias,
    )


@kernel
def match(
    ids: NDArray[np.int32],
    values: NDArray[np.float32],
    starts: NDArray[np.intp],
    pattern: NDArray[np.int32],
    low: NDArray[np.float32],
    high: NDArray[np.float32],
    unmet_at_zero: NDArray[np.int8],
    link_starts: NDArray[np.intp],
    link_label: NDArray[np.int32],
    weight: NDArray[np.float64],
    bias: NDArray[np.float64],
) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """Starts from a row of zeros, so that only the features the row holds cost any time."""
    unmet = unmet_at_zero.copy()
    for at in range(min(len(ids), len(values))):
        feature = ids[at]
        if 0 <= feature < len(starts) - 1:
            for k in range(starts[feature], starts[feature + 1]):
                unmet[pattern[k]] += int(low[k] < 0 <= high[k]) - int(
                    low[k] < values[at] <= high[k]
                )
    logits = bias.copy()
    matched = np.empty(len(unmet), np.int32)
    count = 0
    for held in range(len(unmet)):
        if unmet[held] == 0:
            matched[count] = held
            count += 1
            for link in range(link_starts[held], link_starts[held + 1]):
                logits[link_label[link]] += weight[link]
    return logits, matched[:count].copy()
