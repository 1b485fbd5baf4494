"""The entries of each release's code set."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Mapping
from functools import cache

from dxlens.terminology.code_set import CodeSet, Entry
from dxlens.terminology.titles import shared_start
from dxlens_training.icd import sources
from dxlens_training.icd.defaults import default_among
from dxlens_training.icd.instructions import excluded_prefixes
from dxlens_training.icd.tabular import Listing

Entries = dict[str, Entry]


def nearest(code: str, known: Container[str]) -> str | None:
    """The code itself if it is known, else its closest known ancestor."""
    return next((code[:end] for end in range(len(code), 2, -1) if code[:end] in known), None)


def entries_in(code_set: CodeSet) -> Entries:
    """A release that is already compiled."""
    return {
        code_set.code(at): Entry(
            code_set.code(at),
            code_set.title(at),
            code_set.billable(at),
            code_set.chronic(at),
            code_set.code(code_set.default(at)) if code_set.default(at) != at else None,
            tuple(code_set.replacements(at)),
            tuple(code_set.excludes1(at)),
            code_set.listed(at),
            code_set.poa_exempt(at),
        )
        for at in range(len(code_set))
    }


def icd10_entries(listings: dict[str, Listing], before: Mapping[str, Entry]) -> Entries:
    """One release, with the codes that it has retired. `before` is the release before it."""
    earlier = sources.once_billable(10) | {
        code: (entry.title, entry.chronic)
        for code, entry in before.items()
        if entry.billable or entry.replacements
    }
    excludes = excluded_prefixes(listings)
    billable = sorted(code for code, listing in listings.items() if not listing.children)
    entries: Entries = {}

    def wording(code: str) -> list[str]:
        return [listings[code].title, *listings[code].terms]

    # Children first: a heading takes its default and its chronic flag from them.
    for code, listing in reversed(listings.items()):
        if listing.children:
            child = default_among(listing.title, {c: wording(c) for c in listing.children})
            default = child and (child if entries[child].billable else entries[child].default)
            chronic = all(entries[c].chronic for c in ([child] if child else listing.children))
        else:
            default, chronic = None, _chronic_when_new(code, earlier)
        entries[code] = Entry(
            code,
            listing.title,
            not listing.children,
            earlier[code][1] if code in earlier else chronic,
            default,
            _successors(code, billable) if listing.children and code in earlier else (),
            excludes[code],
        )
    by_title = {entry.title: code for code, entry in entries.items()}
    for code in sorted((earlier.keys() | before.keys()) - listings.keys()):
        title, chronic = earlier.get(code) or (before[code].title, before[code].chronic)
        ancestor = nearest(code, listings) or ""
        if ancestor and entries[ancestor].billable:
            successors: tuple[str, ...] = (ancestor,)
        else:
            successors = _successors(code, billable)
        if not successors and (moved := by_title.get(title)) and entries[moved].billable:
            successors = (moved,)
        default = default_among(title, {c: wording(c) for c in successors})
        inherited = excludes.get(ancestor, ())
        entries[code] = Entry(code, title, False, chronic, default, successors, inherited, False)
    return entries


def _chronic_when_new(code: str, earlier: dict[str, tuple[str, bool]]) -> bool:
    """A code that is newer than AHRQ's table goes by the code that it was split from."""
    if code in earlier:
        return earlier[code][1]
    relatives = (code[:end] + last for end in range(len(code), 2, -1) for last in ("", "9", ".9"))
    return next((earlier[relative][1] for relative in relatives if relative in earlier), False)


def _successors(retired: str, billable: list[str]) -> tuple[str, ...]:
    """A retired code's subdivisions. T81.4XXA became T81.40XA, T81.41XA and so on."""
    pattern = re.compile(retired[:4] + retired[4:].replace("X", "."))
    stem = retired[:4] + retired[4:].partition("X")[0]
    below = billable[bisect_left(billable, stem) : bisect_left(billable, stem + "~")]
    return tuple(filter(pattern.match, below))


@cache
def icd9_entries() -> dict[str, Entry]:
    titles, earlier = sources.icd9_titles(), sources.once_billable(9)
    entries = {
        code: Entry(code, title, True, earlier.get(code, ("", False))[1])
        for code, title in titles.items()
    }
    below = defaultdict(list)
    for code in titles:
        for end in range(code.find("."), len(code)) if "." in code else ():
            if code[end - 1] != ".":
                below[code[:end]].append(code)
    for heading, codes in below.items():
        # The package has no titles for headings, so they get what their subdivisions share.
        shared = shared_start([re.split(r"(?=[ ,])", titles[code]) for code in codes])
        title = re.sub(r"(,? (of|with|and|or|due|to|in|by))*[ ,]*$", "", "".join(shared))
        default = default_among(title, {code: [titles[code]] for code in codes})
        if len(shared) < 2 and default:
            title = titles[default]
        title = title or earlier.get(heading, ("", False))[0].capitalize()
        chronic = all(entries[code].chronic for code in ([default] if default else codes))
        replacements = tuple(codes) if heading in earlier else ()
        entries[heading] = Entry(heading, title or heading, False, chronic, default, replacements)
    for code in earlier.keys() - entries.keys():
        entries[code] = Entry(
            code, earlier[code][0].capitalize(), False, earlier[code][1], listed=False
        )
    return entries
