"""Read the codes out of ICD-10-CM's Excludes1 notes."""

import re
from bisect import bisect_left

from dxlens_training.icd.sources import Listing

_CODE = r"[A-Z][0-9][0-9A-Z](?:\.[0-9A-Z]{1,4})?"
_REFERENCES = re.compile(rf"\(({_CODE}[^()]*)\)")
_RANGE = re.compile(rf"({_CODE})(?:\.?-+\s*({_CODE}))?")
# "(E08-E13 with .42)" means E08.42 to E13.42.
_SUFFIXED = re.compile(r"with (\.[0-9]+)")


def excluded_prefixes(listings: dict[str, Listing]) -> dict[str, tuple[str, ...]]:
    """For each code, the prefixes that its own notes and those of its ancestors exclude."""
    codes = sorted(listings)
    found: dict[str, tuple[str, ...]] = {}
    for code, listing in listings.items():
        prefixes = found[listing.parent] if listing.parent else ()
        if listing.excludes1:
            own = [prefix for note in listing.excludes1 for prefix in _prefixes(note, codes)]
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
