"""The coding rules of one ICD version, read from their tables."""

from collections.abc import Iterator, Mapping
from typing import Self, TypeVar

import msgspec

from dxlens.errors import InvalidInputError
from dxlens.io.bundle import Bundle
from dxlens.terminology.code_set import CodeSet
from dxlens.terminology.tables import OwnTables, read_rows, tables_in

# What history.tsv may say in place of a history code.
CHRONIC, OVER, ITSELF = "chronic", "over", "itself"

Prefixes = tuple[str, ...]
T = TypeVar("T")


class Combination(msgspec.Struct):
    """`code` is offered when the note has a code from each group of `needs`."""

    code: str
    needs: list[Prefixes]
    replaces: Prefixes


class Rulebook(msgspec.Struct):
    """The keys of `implied` are whole codes, and those of the other mappings are prefixes.

    Earlier combinations are tried first.
    """

    catch_all: dict[str, str] = {}
    past: dict[str, str] = {}
    family: dict[str, str] = {}
    gives_way_to: dict[str, Prefixes] = {}
    gives_way_unstated: dict[str, Prefixes] = {}
    symptom_of: dict[str, Prefixes] = {}
    may_be_from: dict[str, Prefixes] = {}
    reportable: Prefixes = ()
    slight: Prefixes = ()
    implied: dict[str, list[str]] = {}
    combinations: list[Combination] = []

    @classmethod
    def build(cls, code_set: CodeSet, own: OwnTables = None) -> Self:
        rules = cls()
        if code_set.icd_version is None:
            return rules
        for row in _rows("catch_all.tsv", code_set, own):
            rules.catch_all |= dict.fromkeys(row.prefixes("codes"), row.cells.get("about", ""))
        for row in _rows("history.tsv", code_set, own):
            for column, known, words in (
                ("past", rules.past, (CHRONIC, OVER)),
                ("family", rules.family, (ITSELF,)),
            ):
                if cell := row.cells.get(column, "").lower():
                    meaning = cell if cell in words else row.code(column)
                    known.update(dict.fromkeys(row.prefixes("codes"), meaning))
        for row in _rows("general_codes.tsv", code_set, own):
            unstated = row.choice("when", "unstated")
            row.link("gives_way_to", rules.gives_way_unstated if unstated else rules.gives_way_to)
        for row in _rows("symptoms.tsv", code_set, own):
            weight = row.choice("weight", "reportable", "slight")
            if weight == "slight":
                rules.slight += row.prefixes("codes")
            else:
                row.link("part_of", rules.symptom_of)
            if weight == "reportable":
                rules.reportable += row.prefixes("codes")
        for row in _rows("complaints.tsv", code_set, own):
            row.link("may_be_from", rules.may_be_from)
        for row in _rows("implied.tsv", code_set, own):
            for code in row.whole_codes("code"):
                rules.implied[code] = row.whole_codes("also")
        for row in _rows("combinations.tsv", code_set, own):
            needs = [row.expand(group) for group in row.cells["needs"].split("+")]
            rules.combinations.append(
                Combination(row.code("code"), needs, row.prefixes("replaces"))
            )
        return rules

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        return cls.build(CodeSet.load(bundle), tables_in(bundle))


def entries_for(code: str, table: Mapping[str, T]) -> list[T]:
    """The entries whose prefix the code starts with, the longest prefix first."""
    return [table[code[:end]] for end in range(len(code), 0, -1) if code[:end] in table]


class _Row:
    """A row of a rule table, whose codes are checked against the code set."""

    def __init__(self, table: str, cells: dict[str, str], code_set: CodeSet) -> None:
        self.cells = cells
        self._table = table
        self._code_set = code_set

    def code(self, column: str) -> str:
        code = self.cells[column].upper()
        position = self._code_set.position(code)
        if position is None:
            raise self._unknown(code)
        return self._code_set.code(self._code_set.default(position))

    def whole_codes(self, column: str) -> list[str]:
        codes = self.cells[column].upper().replace(",", " ").split()
        for code in codes:
            if self._code_set.position(code) is None:
                raise self._unknown(code)
        return codes

    def choice(self, column: str, *words: str) -> str:
        """A cell that is one of these words, or empty."""
        cell = self.cells.get(column, "").lower()
        if cell and cell not in words:
            allowed = " or ".join(map(repr, words))
            raise InvalidInputError(
                f"The {column} column of {self._table} must be empty or hold {allowed}."
            )
        return cell

    def prefixes(self, column: str) -> Prefixes:
        return self.expand(self.cells.get(column, ""))

    def link(self, column: str, links: dict[str, Prefixes]) -> None:
        """Add the codes in this column to those that the row's own codes are linked to."""
        linked = self.prefixes(column)
        for prefix in self.prefixes("codes"):
            links[prefix] = links.get(prefix, ()) + linked

    def expand(self, cell: str) -> Prefixes:
        """`I10 J12-J14` stands for I10, J12, J13 and J14, each with its subdivisions."""
        prefixes: list[str] = []
        for item in cell.upper().replace(",", " ").split():
            first, dash, last = item.partition("-")
            start = self._positions(first).start
            if dash:
                between = range(start, self._positions(last or first).stop)
                prefixes += self._code_set.prefixes(between, len(first))
            else:
                prefixes.append(item)
        return tuple(prefixes)

    def _positions(self, prefix: str) -> range:
        positions = self._code_set.starting_with(prefix)
        if not prefix or not positions:
            raise self._unknown(prefix)
        return positions

    def _unknown(self, code: str) -> InvalidInputError:
        return InvalidInputError(
            f"{self._table} names {code!r}, which is not in {self._code_set.system}. "
            "Write codes with their dot."
        )


def _rows(table: str, code_set: CodeSet, own: OwnTables) -> Iterator[_Row]:
    for cells in read_rows(table, own):
        if cells["icd"] not in ("9", "10"):
            raise InvalidInputError(f"The icd column of {table} must hold 9 or 10 in every row.")
        if int(cells["icd"]) == code_set.icd_version:
            yield _Row(table, cells, code_set)
