"""Reads the Alphabetic Index, and the tables and the external-cause index that share its layout."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element

from dxlens.errors import InvalidInputError
from dxlens.terminology.words import Words, words_of
from dxlens_training.icd.official_files import read_text, read_xml, text_of

_CODE = re.compile(r"[A-Z][0-9A-Z]{2}(?:\.[0-9A-Z]+)?")
_CSV_COLUMNS = ("Level", "Term", "See", "SeeAlso", "NonEssModif", "Code")
_BRACKETS = re.compile(r"\([^()]*\)|\[[^][]*\]")


@dataclass(eq=False)
class Term:
    """A main term or a subterm.

    lead: the title up to its first nonessential modifier.
    cells: the six codes of a table's row.
    """

    title: str
    lead: str
    modifiers: str
    code: str = ""
    see: str = ""
    see_also: str = ""
    manifestation: str = ""
    cells: tuple[str, ...] = ()
    children: list[Term] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.modifiers = " ".join([self.modifiers, *_BRACKETS.findall(self.title)]).strip()
        self.title = " ".join(_BRACKETS.sub(" ", self.title).split()).replace(" ,", ",")


TermPath = tuple[Term, ...]


def paths(terms: list[Term], above: TermPath = ()) -> Iterator[TermPath]:
    """Every term, each after the terms that it stands under."""
    for term in terms:
        yield (*above, term)
        yield from paths(term.children, (*above, term))


def read_index(path: Path, kind: str = "the Alphabetic Index") -> list[Term]:
    """The main terms of NCHS's XML file, or of a CSV file with a row for each term."""
    if ".csv" in path.name.lower():
        terms = _read_csv(path)
    else:
        terms = list(map(_term, read_xml(path, "ICD10CM.index", kind).iterfind("letter/mainTerm")))
    is_table = any(term.cells for term in terms)
    if not terms or is_table != kind.startswith("the Table"):
        raise InvalidInputError(f"{path} is not {kind}.")
    return terms


def fill_in(terms: list[Term], older: list[Term]) -> None:
    """Give a CSV Index what its conversion lost, from an older one in XML.

    Those are the manifestation codes, and the words after a nonessential modifier: "mitral (valve)
    disease" became "mitral".
    """
    by_lead: dict[Words, list[Term]] = {}
    for old in older:
        by_lead.setdefault(words_of(old.lead), []).append(old)
    for term in terms:
        alike = by_lead.get(words_of(term.lead), [])
        same = [old for old in alike if words_of(old.modifiers) == words_of(term.modifiers)]
        if candidates := same or alike:
            old = max(candidates, key=lambda old: old.code[:3] == term.code[:3])
            if term.modifiers and old.modifiers and len(old.title) > len(term.title):
                term.title = old.title
            if old.code[:3] == term.code[:3]:
                term.manifestation = term.manifestation or old.manifestation
            fill_in(term.children, old.children)


def _term(element: Element) -> Term:
    title = element.find("title")
    lead = "" if title is None else title.text or ""
    modifiers = element.findall("title/nemod")
    codes = (text_of(element.find(tag)) for tag in ("code", "subcat", "seecat"))
    return Term(
        " ".join([lead, *(modifier.tail or "" for modifier in modifiers)]),
        lead,
        " ".join(map(text_of, modifiers)),
        _code("".join(codes)),
        text_of(element.find("see")),
        text_of(element.find("seeAlso")),
        _code(text_of(element.find("manif"))),
        tuple(_code(text_of(cell)) for cell in element.iterfind("cell")),
        list(map(_term, element.iterfind("term"))),
    )


def _read_csv(path: Path) -> list[Term]:
    rows = csv.DictReader(io.StringIO(read_text(path), newline=""), restval="")
    if not set(_CSV_COLUMNS) <= set(rows.fieldnames or ()):
        raise InvalidInputError(f"{path} must have the columns {', '.join(_CSV_COLUMNS)}.")
    levels: list[list[Term]] = [[]]
    for row in rows:
        level, title, see, see_also, modifiers, code = (
            " ".join(row[column].split()) for column in _CSV_COLUMNS
        )
        if not level + title:
            continue
        if not level.isdecimal():
            raise InvalidInputError(f"{path}, line {rows.line_num}: Level must be a number.")
        term = Term(title, title, modifiers, _code(code), see, see_also)
        del levels[int(level) + 1 :]
        levels[-1].append(term)
        levels.append(term.children)
    return levels[0]


def _code(cell: str) -> str:
    found = _CODE.match(cell)
    return found[0] if found else ""
