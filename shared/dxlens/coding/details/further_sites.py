"""A second site with a grade of its own: "stage 2 ulcer of the heel and stage 4 of the sacrum"."""

from collections.abc import Set

from dxlens.coding.details.clauses import Clause
from dxlens.coding.details.thesaurus import AND, NO_WORDS, Words, thesaurus
from dxlens.coding.notes import PRESENT


def further_site_in(clause: Clause, said: Set[str]) -> Words:
    """The clause's words, if it gives another grade and another place than `said` does."""
    known = thesaurus()
    if clause.findings or clause.link is not AND or known.on_an_axis.isdisjoint(said):
        return NO_WORDS
    stems = frozenset([word.stem for word in clause.words if word.assertion is PRESENT])
    new = stems.difference(said)
    is_regraded = not known.with_rivals(new - known.sides).difference(new).isdisjoint(said)
    is_elsewhere = any(new & each and each & said for each in (known.sides, known.sites))
    return stems if is_regraded and is_elsewhere else NO_WORDS


def replaced_by(site: Words, said: Words) -> Words:
    """What no longer holds there. A new part of the body does not take over the side."""
    known = thesaurus()
    has_moved = site & known.sites - said
    return known.with_rivals(site) | (known.sites | known.sides if has_moved else NO_WORDS)
