"""The knowledge base as the grid of Zhou et al. (2025), section 4.2: one table a space."""

from collections import Counter
from itertools import groupby
from typing import Any

import numpy as np

from dxlens.api.knowledge import PatternQuery
from dxlens.models.pdd.knowledge import KnowledgeBase
from dxlens.models.pdd.records import Verdict, unpack
from dxlens.models.pdd.sheets import Patterns, holding_any
from dxlens.web.page import templates

PATTERNS_PER_UNIT = 10
RECORDS_PER_SPACE = 10


def render_grid(knowledge: KnowledgeBase, query: PatternQuery | None = None) -> str:
    """The body of a page. Records are numbered, and named only if the query asks for them."""
    query = query or PatternQuery()
    found = knowledge.find(query)
    shown = _leading(knowledge, found)[query.offset : query.offset + query.limit]
    spaces = knowledge.table.units[knowledge.table.unit[shown], 0]
    template = templates("dxlens.web").get_template("pattern_grid.html")
    return template.render(
        spaces=[_space(knowledge, shown[spaces == at], query.records) for at in np.unique(spaces)],
        shown=len(shown),
        total=len(found),
        per_unit=PATTERNS_PER_UNIT,
        version=knowledge.version,
    )


def _leading(knowledge: KnowledgeBase, found: Patterns) -> Patterns:
    """Each unit's heaviest patterns, taken from its codes in turn."""
    table = knowledge.table
    label = np.full(len(table), -1)
    label[table.link_pattern] = table.link_label
    leading: list[int] = []
    for _, patterns in groupby(np.sort(found).tolist(), lambda pattern: table.unit[pattern]):
        turns: Counter[int] = Counter()
        ranked = []
        for pattern in patterns:
            turns[label[pattern]] += 1
            ranked.append((turns[label[pattern]], pattern))
        kept = [pattern for _, pattern in sorted(ranked)[:PATTERNS_PER_UNIT]]
        leading += sorted(kept, key=lambda pattern: label[pattern])
    return np.array(leading, np.intp)


def _space(knowledge: KnowledgeBase, patterns: Patterns, named: bool) -> dict[str, Any]:
    table = knowledge.table
    records = _records(knowledge, patterns, named)
    units = []
    for unit, members in groupby(patterns.tolist(), lambda pattern: table.unit[pattern]):
        rows = [
            {
                "pattern": knowledge.pattern(at),
                "values": dict(map(table.parts, table.conditions_of(at))),
            }
            for at in members
        ]
        name = table.units[unit].tolist()
        units.append({"unit": name, "codes": knowledge.codes_of(unit), "rows": rows})
    features = dict.fromkeys(
        name for unit in units for row in unit["rows"] for name in row["values"]
    )
    return {"units": units, "features": list(features), "records": records}


def _records(knowledge: KnowledgeBase, patterns: Patterns, named: bool) -> list[dict[str, Any]]:
    """Records from all over those that hold one of the patterns."""
    if not named and not knowledge.has_records:
        return []
    records = knowledge.records
    holding = holding_any(knowledge, patterns)
    held = unpack(records.holders[patterns], len(records.ids))
    return [
        {
            "name": str(records.ids[record]) if named else f"record {record + 1}",
            "verdict": Verdict(records.verdict[record]).name.lower(),
            "codes": [knowledge.codes[label] for label in records.labels_of(record)],
            "patterns": set(patterns[held[:, record]].tolist()),
        }
        for record in holding[:: max(1, len(holding) // RECORDS_PER_SPACE)][
            :RECORDS_PER_SPACE
        ].tolist()
    ]
