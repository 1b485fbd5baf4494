"""Build a bundle's code set from the published tables and the labels."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterable
from functools import cache

from dxlens.terminology.code_set import CodeSet, Entry
from dxlens.terminology.spelling import stem_of
from dxlens_training.icd import sources
from dxlens_training.icd.defaults import default_among, shared_start
from dxlens_training.icd.excludes import excluded_prefixes


def build_code_set(version: int | None, labels: Iterable[str]) -> CodeSet:
    """The whole of an ICD version plus any label that it lacks; with no version, the labels."""
    labels = sorted(set(labels))
    if version is None:
        return CodeSet.from_entries([Entry(name, name, False) for name in labels], labels, None, "")
    known = entries_of(version)
    unlisted = [_unlisted(label, known) for label in labels if label not in known]
    release = sources.icd10_release() if version == 10 else sources.ICD9_RELEASE
    return CodeSet.from_entries([*known.values(), *unlisted], labels, version, release)


@cache
def entries_of(version: int) -> dict[str, Entry]:
    return _icd10_entries() if version == 10 else _icd9_entries()


def nearest(code: str, known: Container[str]) -> str | None:
    """The code itself if it is known, else its closest known ancestor."""
    return next((code[:end] for end in range(len(code), 2, -1) if code[:end] in known), None)


def _icd10_entries() -> dict[str, Entry]:
    listings, earlier = sources.icd10_listings(), sources.once_billable(10)
    excludes = excluded_prefixes(listings)
    billable = sorted(code for code, listing in listings.items() if not listing.children)
    entries: dict[str, Entry] = {}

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
    for code in earlier.keys() - listings.keys():
        title, chronic = earlier[code]
        ancestor = nearest(code, listings) or ""
        merged = ancestor and entries[ancestor].billable
        successors = (ancestor,) if merged else _successors(code, billable)
        default = default_among(title, {c: wording(c) for c in successors})
        inherited = excludes.get(ancestor, ())
        entries[code] = Entry(code, title, False, chronic, default, successors, inherited)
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


def _icd9_entries() -> dict[str, Entry]:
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
        entries[code] = Entry(code, earlier[code][0].capitalize(), False, earlier[code][1])
    return entries


def _unlisted(label: str, known: dict[str, Entry]) -> Entry:
    """A label that no release lists. W19.XXX is W19 short of its seventh character."""
    stem = stem_of(label)
    if stem in known:
        return known[stem]._replace(code=label, billable=False)
    return Entry(label, label, False)
