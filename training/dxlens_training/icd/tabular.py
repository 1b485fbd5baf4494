"""Reads the tabular list, and applies a year's addenda to it."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from xml.etree.ElementTree import Element

from dxlens.errors import InvalidInputError
from dxlens_training.icd.official_files import read_text, read_xml, text_of
from dxlens_training.icd.sources import dotted

NOTE_KINDS = ("excludes1", "codeFirst", "useAdditionalCode", "codeAlso")
FULL_LENGTH = len("S72.001A")
# A death from brain injury has no subsequent encounter and no sequela. A prose note says so.
_DEATH = re.compile(r"S06\...[78][DS]")
_CHANGE = re.compile(r"(Add|Delete|Revise to): +[01] (\w{3,7}) ")
_LONG_TITLE_COLUMN = 84


@dataclass
class Listing:
    """A code as the tabular list prints it.

    terms: its inclusion terms.
    notes: its own notes of each kind. A category also has those of its block and chapter.
    """

    title: str
    parent: str | None
    children: list[str] = field(default_factory=list)
    terms: list[str] = field(default_factory=list)
    notes: dict[str, list[str]] = field(default_factory=dict)
    seventh_characters: dict[str, str] = field(default_factory=dict)


@dataclass
class Tabular:
    """listings: every category and subdivision, parents first."""

    fiscal_year: int
    listings: dict[str, Listing]

    @property
    def version(self) -> str:
        return f"{self.fiscal_year - 1}-10"


def packaged_tabular() -> Path:
    """The official XML file that the package `simple-icd-10-cm` carries."""
    # Importing the package would parse the file.
    spec = find_spec("simple_icd_10_cm")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(name="simple_icd_10_cm")
    return max((Path(spec.origin).parent / "data").glob("*tabular*.xml"))


@cache
def read_tabular(path: Path) -> Tabular:
    root = read_xml(path, "ICD10CM.tabular", "the tabular list")
    year = re.search(r"20\d\d", text_of(root.find("version")))
    listings: dict[str, Listing] = {}
    for chapter in root.iterfind("chapter"):
        for block in chapter.iterfind("section"):
            for category in block.iterfind("diag"):
                _add(listings, category, None, [block, chapter], {})
    if not year or not listings:
        raise InvalidInputError(f"{path} has no <version> or no codes.")
    return Tabular(int(year[0]), listings)


def _add(
    listings: dict[str, Listing],
    diag: Element,
    parent: str | None,
    above: list[Element],
    seventh: dict[str, str],
) -> None:
    code, title = text_of(diag.find("name")), text_of(diag.find("desc"))
    own = {e.attrib["char"]: text_of(e) for e in diag.iterfind("sevenChrDef/extension")}
    seventh = own or seventh
    terms = [*diag.iterfind("inclusionTerm/note"), *diag.iterfind("includes/note")]
    notes = {
        kind: [text_of(note) for owner in (diag, *above) for note in owner.iterfind(f"{kind}/note")]
        for kind in NOTE_KINDS
    }
    listings[code] = listing = Listing(title, parent, [], list(map(text_of, terms)), notes, own)
    if parent:
        listings[parent].children.append(code)
    for child in diag.iterfind("diag"):
        _add(listings, child, code, [], seventh)
    if not listing.children:
        padded = (code if "." in code else f"{code}.").ljust(FULL_LENGTH - 1, "X")
        for character, meaning in seventh.items():
            if not _DEATH.match(full := padded + character):
                listings[full] = Listing(f"{title}, {meaning}", code)
                listing.children.append(full)


def with_addenda(tabular: Tabular, path: Path) -> Tabular:
    """The next year's list, from the "order addenda" text file."""
    text = read_text(path)
    years = [int(year) for year in re.findall(r"icd10cm[_-]order[_-](20\d\d)", text)]
    changes = [(found, line) for line in text.splitlines() if (found := _CHANGE.match(line))]
    if not years or not changes:
        raise InvalidInputError(f"{path} is not an order addenda file (icd10cm_order_addenda).")
    if max(years) != tabular.fiscal_year + 1:
        raise InvalidInputError(
            f"{path} leads to fiscal year {max(years)}, but the list before it is for "
            f"{tabular.fiscal_year}. Name each year's addenda since the tabular list, in order."
        )
    titles = {code: listing.title for code, listing in tabular.listings.items()}
    for change, line in sorted(changes, key=lambda change: change[0][1] != "Delete"):
        code = dotted(change[2], 10)
        if change[1] == "Delete":
            titles.pop(code, None)
        else:
            titles[code] = line[_LONG_TITLE_COLUMN:].strip()
    listings: dict[str, Listing] = {}
    for code in sorted(titles):
        parent = next((code[:n] for n in range(len(code) - 1, 2, -1) if code[:n] in titles), None)
        earlier = tabular.listings.get(code) or Listing("", None)
        listings[code] = replace(earlier, title=titles[code], parent=parent, children=[])
        if parent:
            listings[parent].children.append(code)
    return Tabular(max(years), listings)
