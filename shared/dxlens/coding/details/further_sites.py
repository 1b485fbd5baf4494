"""A second site of one condition: "gout, right knee and left ankle"."""

import re
from collections.abc import Set
from itertools import filterfalse

from dxlens.coding.details.clauses import Clause
from dxlens.coding.details.thesaurus import AND, NO_WORDS, Words, thesaurus, words
from dxlens.coding.notes import PRESENT

# The stems of "x3 wks" and "earlier today".
_TIMES = re.compile(r"x\d*|\d+|day|week|wks?|month|mos?|year|yrs?|earlier|today|yesterday")
# A longer clause about the other side has a subject of its own.
_MOST_WORDS = 6


def further_site_in(clause: Clause, said: Set[str]) -> Words:
    """The clause's words, if it gives another place than `said` does.

    After a mere comma, as in "ulcer of the foot, heel", a new site only narrows the first.
    """
    known = thesaurus()
    if clause.findings or clause.link is not AND or known.places.isdisjoint(said):
        return NO_WORDS
    affirmed = (word.stem for word in clause.words if word.assertion is PRESENT)
    stems = frozenset(filterfalse(_TIMES.fullmatch, affirmed))
    if names_another_digit(stems, said):
        return stems
    new = stems.difference(said)
    new_side, new_site = (bool(new & each and each & said) for each in (known.sides, known.sites))
    is_regraded = not known.with_rivals(new - known.sides).difference(new).isdisjoint(said)
    if is_regraded and (new_side or new_site):
        return stems
    if new_side and len(stems) <= _MOST_WORDS:
        # In "bilateral hernia, recurrent on the right", one code tells of both.
        is_of_both = words("bilateral") <= said and stems.isdisjoint(known.sites)
        return NO_WORDS if is_of_both else stems
    is_another = (new_side and stems & known.sites) or (new_site and clause.follows_and)
    only_places = stems - known.no_nouns <= known.sites
    return stems if is_another and only_places else NO_WORDS


def names_another_digit(stems: Words, said: Set[str]) -> bool:
    """The "left middle" after a finger does. "Middle phalanx" does not."""
    known = thesaurus()
    first = known.digits & said
    if not first or (first <= known.adjectives and words("finger").isdisjoint(stems | said)):
        return False
    return known.only_place(stems) and bool(stems.difference(said) & known.digits)


def replaced_by(site: Words, said: Words) -> Words:
    """What no longer holds there. A new site with a grade of its own does not share the side."""
    known = thesaurus()
    if names_another_digit(site, said):
        is_another_limb = bool(site & words("hand foot") - said)
        return known.with_rivals(site) | known.digits | (known.sites if is_another_limb else set())
    if not site & known.sites - said:
        return known.with_rivals(site)
    is_graded = site & known.on_an_axis - known.sides
    return known.with_rivals(site) | (known.places if is_graded else known.sites)
