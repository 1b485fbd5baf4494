"""Lines up the releases of ICD-10-CM, so that each has an entry for every code of the others."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

from dxlens.errors import InvalidInputError
from dxlens.terminology.code_set import Entry
from dxlens.terminology.titles import asserted_words
from dxlens.terminology.wordings import Wording
from dxlens.terminology.words import words_of
from dxlens_training.icd.code_sets import Entries, nearest
from dxlens_training.icd.official_files import read_text
from dxlens_training.icd.sources import dotted

_EXEMPT = re.compile(r"^\W*\d+\W+([A-Z][0-9A-Z]{2})\.?([0-9A-Z]*)\b", re.MULTILINE)


def read_poa_exempt(path: Path) -> set[str]:
    codes = {dotted(start + rest, 10) for start, rest in _EXEMPT.findall(read_text(path))}
    if not codes:
        raise InvalidInputError(
            f"{path} is not CMS's list of POA-exempt codes: no line has a number and then a code."
        )
    return codes


class Origins:
    """Finds the billable code under which an earlier release classed what a new code names."""

    def __init__(self, wordings: Iterable[Wording]) -> None:
        self._codes: dict[frozenset[str], list[str]] = defaultdict(list)
        for each in wordings:
            said = (*each.head, *each.words, *each.accompanied_by, *each.cause)
            self._codes[asserted_words(" ".join(said))].append(each.code)

    def of(self, code: str, later: Entries, earlier: Entries) -> str | None:
        ancestor = nearest(code, earlier) or ""
        if ancestor and earlier[ancestor].billable:
            return ancestor
        # What the Index gave for its title, or for that of a new heading above it.
        for heading in (code[:end] for end in range(len(code), len(ancestor), -1)):
            title = later[heading].title if heading in later else ""
            for named in (
                self._codes.get(asserted_words(" ".join(words_of(title))), []) if title else []
            ):
                entry = earlier.get(named)
                if entry and (entry.billable or entry.default):
                    return entry.default or named
        return _closest_sibling(later[later[code].default or code], ancestor, earlier)


def _closest_sibling(new: Entry, ancestor: str, earlier: Entries) -> str | None:
    """The nearest code that asserts nothing that the new one does not, or that is for "other"."""
    said = asserted_words(new.title)

    def fits(entry: Entry) -> bool:
        residual = "other" in words_of(entry.title) or asserted_words(entry.title) <= said
        return entry.billable and entry.code[7:] == new.code[7:] and residual

    def closeness(entry: Entry) -> tuple[bool, int, int, str]:
        asserted = asserted_words(entry.title)
        residual = entry.code[:7].rstrip("X").endswith(("8", "9")) or asserted <= said
        return residual, -len(said - asserted), -len(asserted - said), entry.code

    for heading in (ancestor[:end] for end in range(len(ancestor), 2, -1)):
        if fitting := [e for e in earlier.values() if e.code.startswith(heading) and fits(e)]:
            return max(fitting, key=closeness).code
    return None


def line_up(releases: dict[str, Entries], origins: Origins, exempt: set[str]) -> None:
    """Give each release the later codes, and flag those that are exempt from POA reporting.

    A code that is newer than the list of exempt codes follows the one that it came from.
    """
    for version, after in reversed(list(pairwise(releases))):
        entries, later = releases[version], releases[after]
        known = dict(entries)
        for code in later.keys() - known.keys():
            origin = origins.of(code, later, known)
            entries[code] = later[code]._replace(
                billable=False, listed=False, default=origin, replacements=()
            )
    # The list is as new as the first release that has all its codes.
    covered = max(releases.values(), key=lambda each: sum(_is_billable(each, c) for c in exempt))
    exempt = exempt | {c for c, e in covered.items() if not e.listed and e.default in exempt}
    for entries in releases.values():
        for code in exempt & entries.keys():
            entries[code] = entries[code]._replace(poa_exempt=True)


def _is_billable(entries: Entries, code: str) -> bool:
    return code in entries and entries[code].billable
