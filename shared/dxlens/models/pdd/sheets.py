"""The knowledge base as plain tables, the header first. Each covers the given patterns only."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from dxlens.models.pdd.knowledge import KnowledgeBase, unit_name
from dxlens.models.pdd.records import Verdict, unpack

Sheet = Iterator[tuple[object, ...]]
Patterns = NDArray[np.intp]


def pattern_sheet(knowledge: KnowledgeBase, patterns: Patterns) -> Sheet:
    """A row for each code that a pattern speaks for."""
    yield "id", "unit", "conditions", "code", "title", "weight", "support", "residual", "seeded"
    for pattern in map(knowledge.pattern, patterns.tolist()):
        what = pattern.id, unit_name(pattern.unit), " AND ".join(pattern.conditions)
        evidence = pattern.support, pattern.residual, pattern.seeded
        for code in pattern.codes:
            yield *what, code.code, code.title, code.weight, *evidence


def group_sheet(knowledge: KnowledgeBase, patterns: Patterns, least_codes: int = 2) -> Sheet:
    """The units that several codes share."""
    yield "unit", "patterns", "codes"
    for unit in knowledge.units_of(patterns):
        if len(unit.codes) >= least_codes:
            yield unit_name(unit.unit), unit.pattern_count, "; ".join(unit.codes)


def cluster_sheet(knowledge: KnowledgeBase, patterns: Patterns) -> Sheet:
    """The units that records match best, largest first. Matching sees no labels."""
    yield "unit", "records", "commonest code", "title", "share with it"
    records = knowledge.records
    cluster_of_label = records.cluster[records.labels[:, 0]]
    sizes = np.bincount(records.cluster + 1, minlength=len(knowledge.table.units) + 1)[1:]
    units = np.unique(knowledge.table.unit[patterns])
    for unit in sorted(units[sizes[units] > 0].tolist(), key=lambda unit: -sizes[unit]):
        carried = np.bincount(records.labels[cluster_of_label == unit, 1], minlength=1)
        label, size = int(carried.argmax()), int(sizes[unit])
        commonest = (knowledge.codes[label], knowledge.titles[label]) if carried.any() else ("", "")
        name = unit_name(knowledge.table.units[unit])
        yield name, size, *commonest, round(int(carried[label]) / size, 2)


def record_sheet(knowledge: KnowledgeBase, chosen: NDArray[np.intp]) -> Sheet:
    """Training records, with the audit's verdict on each and the cluster that it joined."""
    yield "record", "verdict", "patterns back", "cluster", "labels"
    records, codes = knowledge.records, knowledge.codes
    for record in chosen.tolist():
        backed, cluster = records.backed[record], records.cluster[record]
        yield (
            str(records.ids[record]),
            Verdict(records.verdict[record]).name.lower(),
            codes[backed] if backed >= 0 else "",
            unit_name(knowledge.table.units[cluster]) if cluster >= 0 else "",
            "; ".join(codes[label] for label in records.labels_of(record)),
        )


def holding_any(knowledge: KnowledgeBase, patterns: Patterns) -> NDArray[np.intp]:
    records = knowledge.records
    either = np.bitwise_or.reduce(records.holders[patterns], axis=0)
    return np.flatnonzero(unpack(either, len(records.ids)))


def doubtful_first(knowledge: KnowledgeBase, chosen: NDArray[np.intp]) -> NDArray[np.intp]:
    verdict = knowledge.records.verdict[chosen]
    return chosen[np.lexsort((verdict, verdict == Verdict.CORRECT))]
