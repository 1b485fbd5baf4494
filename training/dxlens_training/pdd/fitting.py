"""Fits PDD to a matrix, from binning to weights. The same input gives the same fit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dxlens.models.pdd.records import unpack
from dxlens.models.pdd.table import PatternTable
from dxlens_training.pdd.binning import AttributeValues, Column, discretise
from dxlens_training.pdd.bitsets import count, intersect, pack
from dxlens_training.pdd.discovery import (
    Discovery,
    FoundPattern,
    GuidedDiscovery,
    UnitName,
    discover_unguided,
    pad,
)
from dxlens_training.pdd.fitted import FittedPdd, as_rows, on_grid
from dxlens_training.pdd.origins import Origin, Seed
from dxlens_training.pdd.pooling import has_signal
from dxlens_training.pdd.residuals import Floats, pattern_residual
from dxlens_training.pdd.settings import DEFAULT, PddSettings
from dxlens_training.pdd.weights import fit_weights, unit_weights

# A lighter pattern would lengthen a code's list more than it moves its probability.
MIN_WEIGHT = 0.02


def fit_pdd(
    values: Any,
    targets: NDArray[np.bool_],
    names: Sequence[str | Column],
    *,
    exclusive: bool,
    seeds: Sequence[Seed] = (),
    settings: PddSettings = DEFAULT,
) -> FittedPdd:
    """values: shape (records, features), sparse or dense, with a name for each feature.

    targets: shape (records, labels). With no labels and unguided settings, nothing is weighed.
    seeds: patterns from ICD wording. They say "present", so binned features do not use them.
    """
    rows, targets = as_rows(values), np.asarray(targets, bool)
    columns = [name if isinstance(name, Column) else Column(name) for name in names]
    attribute_values = discretise(rows, columns, settings.bins, settings.ordinal)
    if settings.guided:
        weak = settings.pooled and has_signal(attribute_values.holders, targets)
        guided = GuidedDiscovery(attribute_values, targets, exclusive, settings.max_order, weak)
        discovery = guided.run(seeds if settings.bins is None else ())
    else:
        discovery = discover_unguided(attribute_values, len(targets), settings.max_order)
        if targets.size:
            discovery = _with_labels(discovery, attribute_values, targets)
    patterns_found = discovery.patterns_found
    conditions = pad([found_pattern.conditions for found_pattern in patterns_found])
    label = np.array([found_pattern.label for found_pattern in patterns_found], np.int32)
    holders, bias = attribute_values.holders, np.zeros(targets.shape[1])
    if not targets.size:
        weight = np.ones(len(patterns_found))
    elif settings.rule == "count":
        weight = unit_weights(holders, conditions, label, targets)
    else:
        origin = np.array([found_pattern.origin for found_pattern in patterns_found], np.int8)
        weight, bias = fit_weights(holders, conditions, label, origin, targets, exclusive)
    weights = {
        found_pattern: each
        for found_pattern, each in zip(patterns_found, on_grid(weight).tolist(), strict=True)
        if each >= MIN_WEIGHT
    }
    return _assemble(weights, on_grid(bias), discovery, attribute_values, rows, targets, exclusive)


def _with_labels(
    discovery: Discovery, values: AttributeValues, targets: NDArray[np.bool_]
) -> Discovery:
    """Give each unit the label that correlates best with the count of its matched patterns."""
    held: dict[UnitName, Floats] = {}
    for found_pattern in discovery.patterns_found:
        holders = unpack(
            intersect(values.holders, pad([found_pattern.conditions]))[0], len(targets)
        )
        held[found_pattern.unit] = held.get(found_pattern.unit, 0.0) + holders.astype(float)
    standard = (targets - targets.mean(axis=0)) / np.maximum(targets.std(axis=0), 1e-9)
    label_of = {unit: int((counts @ standard).argmax()) for unit, counts in held.items()}
    patterns_found = [
        found_pattern._replace(label=label_of[found_pattern.unit])
        for found_pattern in discovery.patterns_found
    ]
    return Discovery(patterns_found, {})


def _assemble(
    weights: dict[FoundPattern, float],
    bias: Floats,
    discovery: Discovery,
    values: AttributeValues,
    rows: Any,
    targets: NDArray[np.bool_],
    exclusive: bool,
) -> FittedPdd:
    """Number the patterns by unit and then by weight, and keep only the conditions they use."""
    ranked = sorted(
        weights, key=lambda found_pattern: (found_pattern.unit, -weights[found_pattern])
    )
    keys = [(each.unit, each.conditions, each.origin != Origin.DATA) for each in ranked]
    patterns = {key: pattern for pattern, key in enumerate(dict.fromkeys(keys))}
    units = {name: unit for unit, name in enumerate(dict.fromkeys(key[0] for key in patterns))}
    links = sorted(
        (patterns[key], each.label, weights[each])
        for key, each in zip(keys, ranked, strict=True)
        if each.label >= 0
    )
    link_pattern, link_label, weight = np.array(links, float).reshape(-1, 3).T
    members = {(units[each.unit], each.label) for each in ranked if each.label >= 0}
    members |= {
        (unit, label)
        for name, unit in units.items()
        for label in discovery.labels_of_unit.get(name, ())
    }
    conditions = pad([key[1] for key in patterns])
    holders = intersect(values.holders, conditions)
    label_of = {
        patterns[key]: each.label for key, each in zip(keys[::-1], ranked[::-1], strict=True)
    }
    used = np.unique(conditions[conditions >= 0])
    table = PatternTable(
        names=[values.names[value] for value in used],
        feature=values.feature[used],
        low=values.low[used],
        high=values.high[used],
        conditions=np.where(conditions >= 0, used.searchsorted(conditions), -1).astype(np.int32),
        unit=np.array([units[key[0]] for key in patterns], np.int32),
        support=count(holders).astype(np.int32),
        residual=_residuals(
            values, conditions, [label_of[at] for at in range(len(patterns))], targets
        ),
        seeded=np.array([key[2] for key in patterns], bool),
        units=np.array(list(units), np.int32).reshape(-1, 3),
        unit_labels=np.array(sorted(members), np.int32).reshape(-1, 2),
        link_pattern=link_pattern.astype(np.int32),
        link_label=link_label.astype(np.int32),
        weight=np.ascontiguousarray(weight),
        bias=bias,
    )
    return FittedPdd(table, rows, targets, holders, exclusive)


def _residuals(
    values: AttributeValues,
    conditions: NDArray[np.int32],
    labels: list[int],
    targets: NDArray[np.bool_],
) -> NDArray[np.float32]:
    """Each pattern's residual, with the label that it weighs most for as one of its values."""
    records = len(targets)
    # The last row, which every record holds, stands in for -1: for padding, and for no label.
    holders = np.vstack([values.holders, pack(targets.T), pack(np.ones((1, records), bool))])
    label_rows = [len(values.holders) + label if label >= 0 else -1 for label in labels]
    rows = np.column_stack([conditions, np.array(label_rows, np.int32)])
    shares = count(holders)[rows] / records
    return pattern_residual(count(intersect(holders, rows)), shares, records).astype(np.float32)
