"""Sets of places, as bits. A mention's place is its assertion and its section together."""

from collections.abc import Collection

from dxlens.features.reading import ASSERTION, SECTION, Assertion, Section

_SECTIONS = len(Section)
# By assertion and then section. The firmest assertion has the lowest bits.
PLACE = [[1 << assertion * _SECTIONS + section for section in Section] for assertion in Assertion]


def under(*sections: Section) -> int:
    return sum(row[section] for row in PLACE for section in sections)


def places_of(mentions: Collection[list[int]]) -> int:
    return sum({PLACE[mention[ASSERTION]][mention[SECTION]] for mention in mentions})


def firmest(said: int) -> int:
    """The firmest assertion among these places."""
    return ((said & -said).bit_length() - 1) // _SECTIONS


PRESENT, UNCERTAIN, HISTORICAL, HYPOTHETICAL, NEGATED, FAMILY = map(sum, PLACE)
