"""Looks a tumour up in the Table of Neoplasms, by its site and its behaviour."""

from collections import defaultdict
from functools import cache

from dxlens.coding.code_groups import group
from dxlens.coding.details.thesaurus import Words, thesaurus, words
from dxlens.terminology.neoplasms import Behavior, Site, sites

_COLUMNS: list[tuple[str, Behavior]] = [
    ("C77-C79", "secondary"),
    ("C00-C76 C80", "primary"),
    ("D00-D09", "in_situ"),
    ("D10-D36", "benign"),
    ("D37-D48", "uncertain"),
    ("D49", "unspecified"),
]
# The table lists these as sites, but in a note they only describe a tumour or its spread.
_NO_SITES = "unknown primary disseminated generalized multiple overlapping metastatic tissue"


def behavior_of(code: str) -> Behavior | None:
    return next((behavior for codes, behavior in _COLUMNS if code in group(codes)), None)


def site_for(said: Words, given: Words = frozenset()) -> tuple[Site, Words] | None:
    """The row that accounts for the most of these words, and those words.

    `given` are words that a row may use too, such as those of the code that was named.
    """
    known = said | given
    if words("node") <= known:
        known |= words("lymph gland")
    # The table parts the two words that the thesaurus joins: "Intestine, large, colon, sigmoid".
    for size in ("large", "small"):
        if words(f"{size} intestine") <= known:
            known |= words(size) | words("intestine")
    rows = [row for word in sorted(known) for row in _by_head().get(word, ()) if row[1] <= known]
    # The table sends a mere region, such as "abdomen", to C76. An organ says more.
    return max(
        rows,
        key=lambda row: (row[0].primary[:3] != "C76", len(row[1] & said), len(row[1])),
        default=None,
    )


@cache
def _by_head() -> dict[str, list[tuple[Site, Words]]]:
    known, rows = thesaurus(), defaultdict(list)
    vague = known.words(_NO_SITES) | known.adjectives
    for site in sites():
        head = known.words(" ".join(site.head)) - known.empty
        # A row for "specified sites" is for those that the table lacks, and any site would fit it.
        if head - vague and "sites" not in site.words:
            needed = head | known.words(" ".join(site.words)) - known.empty
            rows[min(head - vague)].append((site, needed))
    return dict(rows)
