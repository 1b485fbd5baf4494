"""The knowledge base: units and their codes, patterns, and the records that hold them."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dxlens.api.knowledge import CodeWeight, Pattern, PatternPage, PatternQuery, Unit
from dxlens.errors import InvalidInputError, NotFoundError
from dxlens.io.bundle import Bundle
from dxlens.models.labels import Labels
from dxlens.models.pdd.records import RECORDS_FILE, Records
from dxlens.models.pdd.table import PatternTable
from dxlens.terminology.code_set import CodeSet

MAX_PAGE_PATTERNS = 1_000
MAX_FILTER_CHARACTERS = 200


class KnowledgeBase:
    def __init__(
        self,
        table: PatternTable,
        codes: Sequence[str],
        titles: Sequence[str],
        load_records: Callable[[], Records] | None,
        version: str = "",
    ) -> None:
        self.table = table
        self.codes = codes
        self.titles = titles
        self.version = version
        self.has_records = load_records is not None
        self._load_records = load_records
        self._link_starts = table.link_starts()
        self._unit_starts = np.searchsorted(
            table.unit_labels[:, 0], np.arange(len(table.units) + 1)
        )

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        code_set = CodeSet.load(bundle)
        codes = [label.code for label in Labels.load(bundle).labels]
        positions = [code_set.position(code) for code in codes]
        titles = ["" if position is None else code_set.title(position) for position in positions]
        load_records = partial(Records.load, bundle) if RECORDS_FILE in bundle else None
        return cls(PatternTable.load(bundle), codes, titles, load_records, bundle.version)

    @cached_property
    def records(self) -> Records:
        if self._load_records is None:
            raise NotFoundError(
                f"This copy of the bundle has no {RECORDS_FILE}, which names its training records."
            )
        return self._load_records()

    def query(self, query: PatternQuery) -> PatternPage:
        if not 0 <= query.limit <= MAX_PAGE_PATTERNS:
            raise InvalidInputError(f"limit must be between 0 and {MAX_PAGE_PATTERNS:,}.")
        if query.offset < 0:
            raise InvalidInputError("offset must not be negative.")
        found = self.find(query)
        return self.page(found, query.offset, query.limit, query.records)

    def page(self, found: NDArray[np.intp], offset: int, limit: int, records: bool) -> PatternPage:
        shown = found[offset : offset + limit]
        patterns = [self.pattern(pattern, records) for pattern in shown.tolist()]
        units = self.units_of(shown if limit else found)
        return PatternPage(self.version, len(found), units, patterns)

    def find(self, query: PatternQuery) -> NDArray[np.intp]:
        """The ids of all patterns that pass the filters: by unit, or by weight for one code."""
        if max(len(query.q), len(query.code), len(query.unit)) > MAX_FILTER_CHARACTERS:
            raise InvalidInputError(f"A filter has at most {MAX_FILTER_CHARACTERS} characters.")
        table = self.table
        found = np.arange(len(table))
        if query.code:
            links = np.flatnonzero(table.link_label == self.label_of(query.code))
            found = found[table.link_pattern[links[np.argsort(-table.weight[links], stable=True)]]]
        if query.id is not None:
            if not 0 <= query.id < len(table):
                raise NotFoundError(f"No such pattern: the ids run from 0 to {len(table) - 1}.")
            found = found[found == query.id]
        if query.unit:
            found = found[self.units_under(query.unit)[table.unit[found]]]
        if query.q.strip():
            found = found[self._mentioning(query.q.strip().casefold())[found]]
        return found

    def label_of(self, code: str) -> int:
        if code in self.codes:
            return self.codes.index(code)
        bare = [_bare(known) for known in self.codes]
        if _bare(code) not in bare:
            raise NotFoundError("The model has not learned that code, so it has no patterns.")
        return bare.index(_bare(code))

    def units_under(self, name: str) -> NDArray[np.bool_]:
        """Which units are `1.2.1`, or lie in the group `1.2` or the space `1`."""
        parts = name.split(".")
        if len(parts) > 3 or not all(part.isascii() and part.isdigit() for part in parts):
            raise InvalidInputError("Write a unit as 1.2.1, a group as 1.2 or a space as 1.")
        return (self.table.units[:, : len(parts)] == [int(part) for part in parts]).all(axis=1)

    def pattern(self, pattern: int, records: bool = False) -> Pattern:
        table = self.table
        links = slice(self._link_starts[pattern], self._link_starts[pattern + 1])
        weights = zip(table.link_label[links].tolist(), table.weight[links].tolist(), strict=True)
        codes = [CodeWeight(self.codes[at], self.titles[at], weight) for at, weight in weights]
        return Pattern(
            id=pattern,
            unit=table.unit_of(pattern),
            conditions=table.describe(pattern),
            support=int(table.support[pattern]),
            residual=round(float(table.residual[pattern]), 2),
            seeded=bool(table.seeded[pattern]),
            codes=sorted(codes, key=lambda code: -code.weight),
            records=self.records.ids[self.records.holding(pattern)].tolist() if records else [],
        )

    def units_of(self, patterns: NDArray[np.intp]) -> list[Unit]:
        sizes = np.bincount(self.table.unit)
        return [
            Unit(tuple(self.table.units[unit].tolist()), self.codes_of(unit), int(sizes[unit]))
            for unit in np.unique(self.table.unit[patterns]).tolist()
        ]

    def codes_of(self, unit: int) -> list[str]:
        """The group of related codes that share a row of the table's `units`."""
        members = self.table.unit_labels[self._unit_starts[unit] : self._unit_starts[unit + 1], 1]
        return [self.codes[label] for label in members.tolist()]

    def _mentioning(self, word: str) -> NDArray[np.bool_]:
        """Which patterns have the word in a condition, or in the code or title of a label."""
        table, bare = self.table, _bare(word)
        terms = [table.parts(at)[0].casefold() for at in range(len(table.names))]
        # The extra entry is the one that the padding, -1, looks up.
        found = (
            np.array([*(word in term for term in terms), False])[table.conditions].sum(axis=1) > 0
        )
        labels = np.array(
            [
                word in title.casefold() or (bare != "" and _bare(code).startswith(bare))
                for code, title in zip(self.codes, self.titles, strict=True)
            ],
            bool,
        )
        found[table.link_pattern[labels[table.link_label]]] = True
        return found


def unit_name(unit: Iterable[int]) -> str:
    return ".".join(map(str, unit))


def _bare(code: str) -> str:
    return code.strip().replace(".", "").casefold()
