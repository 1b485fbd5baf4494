"""Runs steps 2 to 5: from attribute values to units and their patterns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dxlens_training.pdd.binning import AttributeValues
from dxlens_training.pdd.bitsets import Bitsets, count, intersect, overlap, pack
from dxlens_training.pdd.growth import MIN_SUPPORT, grow
from dxlens_training.pdd.origins import Origin, Seed
from dxlens_training.pdd.residuals import discoveries, p_value, residual
from dxlens_training.pdd.units import Unit, associate, disentangle

# PCA takes cubic time, so these bound the size of a matrix.
MAX_WHOLE_VALUES = 1_000
MAX_NEIGHBOURS = 800
MIN_WHOLE_SHARE = 0.01
# With many records a label is in many units, and the later ones mostly repeat the first.
MAX_GROWING_UNITS = 3
WEAK_RESIDUAL = 1.0

Conditions = tuple[int, ...]
UnitName = tuple[int, int, int]


class FoundPattern(NamedTuple):
    """A pattern, its unit, and the label that it speaks for (-1 if none was seen)."""

    unit: UnitName
    conditions: Conditions
    label: int
    origin: Origin


class Discovery(NamedTuple):
    patterns_found: list[FoundPattern]
    labels_of_unit: dict[UnitName, list[int]]


def discover_unguided(values: AttributeValues, records: int, max_order: int) -> Discovery:
    """Discovery that sees no labels. A pattern stays in the first unit that grows it."""
    attribute = values.feature.astype(np.intp)
    found: dict[Conditions, FoundPattern] = {}
    for unit in _whole_units(np.arange(len(attribute)), values.holders, attribute, records):
        members = unit.members
        for grown in grow(values.holders[members], attribute[members], records, max_order):
            conditions = tuple(sorted(members[grown].tolist()))
            found.setdefault(conditions, FoundPattern(unit[:3], conditions, -1, Origin.DATA))
    return Discovery(list(found.values()), {})


class GuidedDiscovery:
    """Discovery with each label as one more attribute value, numbered after the features' own.

    The leading spaces of the whole matrix give the groups of related codes. A rare code is too
    small a part of that matrix to shape any of them, so each label's neighbourhood (the values
    that are associated with it) is then disentangled on its own, into further spaces.

    With `weak`, a link to a label need not be significant by itself: the weights will judge it.
    """

    def __init__(
        self,
        values: AttributeValues,
        targets: NDArray[np.bool_],
        exclusive: bool,
        max_order: int,
        weak: bool,
    ) -> None:
        self._records, labels = targets.shape
        self._max_order = max_order
        self._weak = weak
        self._first_label = len(values.feature)
        self._holders = np.vstack([values.holders, pack(targets.T)])
        self._support = count(self._holders)
        label_attribute = np.full(labels, -1) if exclusive else -1 - np.arange(labels)
        self._attribute = np.concatenate([values.feature, label_attribute], dtype=np.intp)
        self._neighbours = [self._neighbours_of(label) for label in range(labels)]
        self._origins: list[dict[Conditions, Origin]] = [{} for _ in range(labels)]
        self._growing: list[int] = []
        self._found: dict[tuple[int, Conditions], FoundPattern] = {}
        self._labels_of_unit: dict[UnitName, list[int]] = {}

    def run(self, seeds: Sequence[Seed]) -> Discovery:
        """A seed's features stand for their first attribute values, which say "present"."""
        features = self._attribute[: self._first_label]
        for seed in seeds:
            conditions = tuple(features.searchsorted(seed.features).tolist())
            self._origins[seed.label][conditions] = seed.origin
        labels = range(len(self._neighbours))
        relevant = np.unique(np.concatenate([*self._neighbours, np.add(labels, self._first_label)]))
        self._growing = [MAX_GROWING_UNITS for _ in labels]
        for unit in _whole_units(relevant, self._holders, self._attribute, self._records):
            for label in self._labels_among(unit.members):
                self._collect_patterns(unit[:3], label, unit.members, [])
        self._growing = [MAX_GROWING_UNITS for _ in labels]
        for label in labels:
            last_space = next(reversed(self._labels_of_unit), (0,))[0]
            for unit, compounds in self._neighbourhood_units(label):
                name = (last_space + unit.space, unit.group, unit.subgroup)
                self._collect_patterns(name, label, unit.members, compounds)
        return Discovery(list(self._found.values()), self._labels_of_unit)

    def _neighbours_of(self, label: int) -> NDArray[np.intp]:
        """The values that are associated with the label, strongest first."""
        own = self._first_label + label
        both = count(self._holders & self._holders[own])
        counts = (both, self._support, self._support[own], self._records)
        apart, strength = self._attribute != self._attribute[own], residual(*counts)
        if self._weak:
            linked = np.flatnonzero(apart & (strength > WEAK_RESIDUAL) & (both >= MIN_SUPPORT))
        else:
            linked = np.flatnonzero(discoveries(np.where(apart, p_value(*counts), 1)))
        return linked[np.argsort(-strength[linked], stable=True)][:MAX_NEIGHBOURS]

    def _neighbourhood_units(self, label: int) -> Iterator[tuple[Unit, list[Conditions]]]:
        """Each unit, and the seeds of several conditions that fell into it as single values."""
        origins = self._origins[label]
        compounds = [conditions for conditions in origins if len(conditions) > 1]
        seeded = [self._first_label + label, *(each[0] for each in origins if len(each) == 1)]
        members = np.array(list(dict.fromkeys([*seeded, *self._neighbours[label].tolist()])))
        holders = np.vstack([intersect(self._holders, pad(compounds)), self._holders[members]])
        shared = overlap(holders, holders)
        # The code's wording counts as one more record, which holds the label and all its seeds.
        worded = len(compounds) + len(seeded)
        shared[:worded, :worded] += bool(origins)
        attribute = np.r_[len(self._holders) + np.arange(len(compounds)), self._attribute[members]]
        associations = associate(shared, attribute, self._records + bool(origins))
        own = len(compounds)
        associations.linked[own] = associations.linked[:, own] = associations.residuals[own] > 0
        for unit in disentangle(associations, self._records, one_source=True, weak=self._weak):
            plain = members[unit.members[unit.members >= own] - own]
            yield unit._replace(members=plain), [compounds[at] for at in unit.members if at < own]

    def _collect_patterns(
        self, name: UnitName, label: int, members: NDArray[np.intp], compounds: list[Conditions]
    ) -> None:
        """Record the label's patterns in one unit. Each stays in the first unit that has it."""
        origins, inside = self._origins[label], set(members.tolist())
        neighbours = self._neighbours[label].tolist()
        linked = np.array([at for at in neighbours if at < self._first_label and at in inside], int)
        patterns = [(value,) for value in linked.tolist()] + compounds
        patterns += [each for each in origins if len(each) == 1 and each[0] in inside]
        own = self._first_label + label
        if len(linked) > 1 and self._support[own] > MIN_SUPPORT and self._growing[label]:
            self._growing[label] -= 1
            holders, attribute = self._holders[linked], self._attribute[linked]
            grown = grow(holders, attribute, self._records, self._max_order, self._holders[own])
            patterns += [tuple(sorted(linked[rows].tolist())) for rows in grown]
        for conditions in patterns:
            if (label, conditions) not in self._found:
                origin = origins.get(conditions, Origin.DATA)
                self._found[label, conditions] = FoundPattern(name, conditions, label, origin)
                if name not in self._labels_of_unit:
                    self._labels_of_unit[name] = self._labels_among(members)

    def _labels_among(self, members: NDArray[np.intp]) -> list[int]:
        return (members[members >= self._first_label] - self._first_label).tolist()


def _whole_units(
    candidates: NDArray[np.intp], holders: Bitsets, attribute: NDArray[np.intp], records: int
) -> Iterator[Unit]:
    """The units among the candidates that vary the most, with labels ahead of features."""
    support = count(holders[candidates])
    spread = np.minimum(support, records - support)
    order = np.lexsort((-spread, attribute[candidates] >= 0))
    common = spread[order] >= max(MIN_SUPPORT, MIN_WHOLE_SHARE * records)
    chosen = np.sort(candidates[order[common][:MAX_WHOLE_VALUES]])
    shared = overlap(holders[chosen], holders[chosen])
    associations = associate(shared, attribute[chosen], records)
    for unit in disentangle(associations, records):
        yield unit._replace(members=chosen[unit.members])


def pad(patterns: Sequence[Conditions]) -> NDArray[np.int32]:
    """The patterns as rows of equal length, filled up with -1."""
    width = max(map(len, patterns), default=1)
    rows = [conditions + (-1,) * (width - len(conditions)) for conditions in patterns]
    return np.array(rows, np.int32).reshape(-1, width)
