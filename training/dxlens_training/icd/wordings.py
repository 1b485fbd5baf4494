"""Turns the entries of the indexes and tables into the terminology's records."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import get_args

from dxlens.terminology.neoplasms import Behavior, Site
from dxlens.terminology.substances import Substance
from dxlens.terminology.wordings import Source, Wording
from dxlens.terminology.words import Words, words_of
from dxlens_training.icd.alternatives import alternatives
from dxlens_training.icd.entries import Entry, Index, Name, names_of
from dxlens_training.icd.indexes import Term, TermPath, paths
from dxlens_training.icd.tabular import Listing
from dxlens_training.icd.variants import INSTRUCTION

_LINKS = {
    "accompanied_by": "with|complicated by|associated with",
    "cause": "due to|caused by|secondary to|resulting from|following"
    "|(?<!ing )in(?! situ| remission)",
    "absent": "without|not(?! elsewhere| otherwise| specified| stated)|except|other than",
}
_LINK = re.compile("|".join(rf"\b(?P<{name}>{words})\b" for name, words in _LINKS.items()))
_RESIDUAL = re.compile(r"\b(?:specified(?: site| type| form)?|nec|not elsewhere classified)\b")
_SILENT = re.compile(
    r"\b(?:unspecified(?: site| type)?|site unspecified|nos|not otherwise specified"
    r"|of|the|and|or|by|to)\b"
)
_BEHAVIORS = dict(
    zip(
        ("malignant", "secondary", "in situ", "benign", "uncertain", "unspecified behavior"),
        get_args(Behavior),
        strict=True,
    )
)
_TO_NEOPLASMS = re.compile(r"(?:table of )?neoplasms?\b")
_NOT_A_TISSUE = re.compile(rf"\b(?:by site|by type|behavior|primary|{'|'.join(_BEHAVIORS)})\b")

Known = Callable[[str], str | None]


def index_wordings(entries: Iterable[Entry], source: Source, known: Known) -> Iterator[Wording]:
    """`known` gives the code that stands for one that an older index names, or None."""
    for path, target, referred in entries:
        if code := known(target.code):
            optional = _optional(path)
            manifestation = known(target.manifestation) or ""
            for name in names_of(path):
                head, fields, residual = _sorted_words(name)
                yield Wording(
                    code, source, head, *fields, optional, residual, referred, manifestation
                )


def inclusion_wordings(listings: dict[str, Listing]) -> Iterator[Wording]:
    for code, listing in listings.items():
        for text in listing.terms:
            term = Term(text, text, "")
            for first, rest in () if INSTRUCTION.search(text) else alternatives(term.title):
                _, fields, residual = _sorted_words(Name((), (first + rest,)))
                optional = _optional((term,))
                yield Wording(code, Source.INCLUSION_TERM, (), *fields, optional, residual)


def substances_in(table: Index) -> Iterator[Substance]:
    for path, target, _ in table.entries():
        if len(target.cells) == len(_BEHAVIORS) and target.cells[0]:
            for head, parts in names_of(path):
                yield Substance(_said([head]), _said(parts), _optional(path), *target.cells)


def sites_in(table: Index) -> Iterator[Site]:
    for path, target, _ in table.entries():
        # The row for a "specified type" of skin cancer is not the row for the skin.
        if len(target.cells) == len(_BEHAVIORS) and "specified type" not in path[-1].title:
            for head, parts in names_of(path[1:]) if path[1:] else [Name((), ())]:
                yield Site(_said([head]), _said(parts), _optional(path), *target.cells)


def morphologies_in(index: Index) -> Iterator[tuple[TermPath, Behavior, Words]]:
    """Each path that refers to the Table of Neoplasms, with the column and the tissue."""
    for path in paths(index.terms):
        reference = " ".join(words_of(path[-1].see or path[-1].see_also))
        if start := _TO_NEOPLASMS.match(reference):
            named = [column for words, column in _BEHAVIORS.items() if words in reference]
            tissue = words_of(_NOT_A_TISSUE.sub("", reference[start.end() :]))
            if named:
                yield path, named[-1], tissue


def _sorted_words(name: Name) -> tuple[Words, tuple[Words, Words, Words, Words], bool]:
    """The head; the plain words, then those after each kind of link; and whether it is residual."""
    fields: dict[str, list[Words]] = {key: [] for key in ("head", "words", *_LINKS)}
    field, residual = "head", False
    for part in (name.head, *name.parts):
        text, start, before = " ".join(part), 0, field
        residual |= bool(_RESIDUAL.search(text))
        for link in _LINK.finditer(text):
            fields[field].append(tuple(text[start : link.start()].split()))
            field, start = str(link.lastgroup), link.end()
        fields[field].append(tuple(text[start:].split()))
        # The subterms of "without coma" are not absent, but those of a bare "without" are.
        if field == "absent" and text[start:]:
            field = before
        field = "words" if field == "head" else field
    head, words, accompanied_by, cause, absent = map(_said, fields.values())
    return head, (words, accompanied_by, cause, absent), residual


def _said(parts: Iterable[Words]) -> Words:
    text = " ".join(word for part in parts for word in part)
    return tuple(dict.fromkeys(_SILENT.sub("", _RESIDUAL.sub("", text)).split()))


def _optional(path: TermPath) -> Words:
    words = _said(words_of(term.modifiers) for term in path)
    return tuple(word for word in words if word not in ("s", "with", "in", "due"))
