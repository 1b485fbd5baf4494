"""Reads the codes and conditions out of the tabular list's notes."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator

from dxlens.terminology.notes import Instruction, Notes
from dxlens.terminology.words import words_of
from dxlens_training.icd.tabular import FULL_LENGTH, Listing

_CODE = r"[A-Z][0-9][0-9A-Z](?:\.[0-9A-Z]{1,4})?"
_REFERENCES = re.compile(rf"\(({_CODE}[^()]*)\)")
_RANGE = re.compile(rf"({_CODE})(?:\.?-+\s*({_CODE}))?")
# "(E08-E13 with .42)" means E08.42 to E13.42.
_SUFFIXED = re.compile(r"with (\.[0-9]+)")
_CONDITIONAL = re.compile(r"\b(?:if|any|where|when)\b")
_BOILERPLATE = {"code", "codes", "to", "identify", "if", "applicable", "known", "any", "such", "as"}
_ELSEWHERE = re.compile(r"\bin (?:\w+ )+classified elsewhere|due to underlying condition")


def notes_by_code(
    listings: dict[str, Listing], manifestations: Container[str]
) -> Iterator[tuple[str, Notes]]:
    """Each code's own notes. `manifestations` are the codes that the Index puts in brackets."""
    codes = sorted(listings)
    for code in codes:
        listing = listings[code]
        first, additional, also = (
            tuple(_instructions(listing.notes.get(kind, []), codes))
            for kind in ("codeFirst", "useAdditionalCode", "codeAlso")
        )
        follows = code in manifestations and any(not line.conditional for line in first)
        lineage = [
            listings[code[:end]] for end in range(3, len(code) + 1) if code[:end] in listings
        ]
        elsewhere = [bool(_ELSEWHERE.search(each.title)) for each in lineage]
        comes_second = [bool(each.notes.get("codeFirst")) for each in lineage]
        manifestation = (follows and not listing.children) or (
            any(elsewhere) and any(comes_second) and len(code) < FULL_LENGTH
        )
        notes = Notes(first, additional, also, manifestation, listing.seventh_characters)
        if notes != Notes():
            yield code, notes


def _instructions(lines: list[str], codes: list[str]) -> Iterator[Instruction]:
    """A line that ends in a colon leads in the lines after it, and its condition holds for them."""
    under_condition = False
    for line in lines:
        conditional = bool(_CONDITIONAL.search(line))
        if line.endswith(":"):
            under_condition = conditional
        words = tuple(w for w in words_of(_REFERENCES.sub("", line)) if w not in _BOILERPLATE)
        prefixes = tuple(_prefixes(line, codes))
        if prefixes or words:
            yield Instruction(prefixes, words, conditional or under_condition)


def excluded_prefixes(listings: dict[str, Listing]) -> dict[str, tuple[str, ...]]:
    """For each code, the prefixes that its own notes and those of its ancestors exclude."""
    codes = sorted(listings)
    found: dict[str, tuple[str, ...]] = {}
    for code, listing in listings.items():
        prefixes = found[listing.parent] if listing.parent else ()
        if notes := listing.notes.get("excludes1"):
            own = [prefix for note in notes for prefix in _prefixes(note, codes)]
            prefixes = tuple(dict.fromkeys([*prefixes, *own]))
        found[code] = prefixes
    # A block's note can point back into the block.
    return {
        code: prefixes
        if not code.startswith(prefixes)
        else tuple(prefix for prefix in prefixes if not code.startswith(prefix))
        for code, prefixes in found.items()
    }


def _prefixes(note: str, codes: list[str]) -> list[str]:
    prefixes = []
    for references in _REFERENCES.findall(note):
        suffixes = _SUFFIXED.findall(references)
        if not suffixes and re.search(r"\b(with|except)\b", references):
            continue  # Only some codes of the range are meant, and prose says which.
        for first, last in _RANGE.findall(references):
            for prefix in _between(first, last, codes) if last else [first]:
                prefixes += [prefix + suffix for suffix in suffixes or [""]]
    return prefixes


def _between(first: str, last: str, codes: list[str]) -> list[str]:
    """The fewest prefixes that cover a range."""
    covering: list[str] = []
    for code in codes[bisect_left(codes, first) : bisect_left(codes, last + "~")]:
        reaches_past = last.startswith(code) and code != last
        if not reaches_past and not (covering and code.startswith(covering[-1])):
            covering.append(code)
    return covering
