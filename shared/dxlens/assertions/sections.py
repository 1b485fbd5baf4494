"""Finds the headings, and what each implies for the words under it."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dxlens.assertions import meanings as m
from dxlens.assertions.roles import ENDS, Ints, Longs, Marks, longest
from dxlens.features.reading import Section
from dxlens.text import flags as f

_LONGEST_HEADING = 8
_PROSE = m.SUBJECT | m.VERB | m.OBSERVED | m.CONTRAST
_UNKNOWN = m.CUE
_FINDINGS = int(Section.FINDINGS)
_SET_ASIDE = m.FAMILY | m.HYPOTHETICAL | m.NEGATED | m.UNCERTAIN


@njit(nogil=True)
def _heading(hashes: Longs, flags: Ints, roles: Longs, end: int, headings: Longs) -> tuple[int, int]:
    """The entry and the first token of the heading that ends before `end`. The entry is 0 if
    these words are no heading."""
    first, seen, capitals = end, 0, f.CAPITALS
    while first > 0 and end - first < _LONGEST_HEADING and not roles[first - 1] & m.HEADING:
        first -= 1
        seen |= roles[first]
        capitals &= flags[first] | (f.CAPITALS if flags[first] & f.NUMBER else 0)
        if flags[first] & (ENDS | f.COLON | f.NEW_LINE) or flags[first] & 0x18 == f.COMMA:
            break
    opens = flags[first] & (ENDS | f.COLON | f.NEW_LINE | f.COMMA)
    labelled = flags[end] & f.COLON
    best = start = size = 0
    for token in range(first, end):
        entry, stop = longest(hashes, flags, token, end, headings, 0)
        if stop - token <= size:
            continue
        whole = token == first and stop == end and opens
        if not labelled:
            listed = flags[first] & (f.BULLET | f.PARAGRAPH) == f.BULLET and first > 0
            shouted = capitals and stop == end and not seen & (m.FINDING | m.NEGATED | _PROSE)
            fits = (whole or shouted) and flags[first] & ENDS and flags[first] & f.CAPITALISED
            fits = fits and not (listed and not capitals) and not entry & m.SUBHEADING
        elif whole or (opens and not seen & (_PROSE | m.FINDING | m.NEGATED)):
            fits = True
        else:
            fits = stop == end and (flags[token] & f.CAPITALISED or stop - token > 1)
            fits = fits and not roles[token] & m.FURTHER and not (token > first and seen & m.NEGATED and not flags[token] & f.CAPITALISED)
        if fits:
            best, size = entry, stop - token
            start = first if opens and not seen & (_PROSE | m.FINDING) else token
    if best:
        return best, start
    plain = labelled and opens and not seen & (_PROSE | m.FINDING | m.ACTS | m.EXAMPLES)
    alone = flags[first] & f.PARAGRAPH or (flags[first] & f.NEW_LINE and flags[end] & f.NEW_LINE)
    stands_out = flags[first] & f.CAPITALISED and (alone or capitals)
    return (_UNKNOWN if plain and stands_out and not flags[end - 1] & f.NUMBER else 0), first


@njit(nogil=True)
def _imply(flags: Ints, roles: Longs, implied: Marks, first: int, end: int, mark: int) -> int:
    """Give a section's words its mark. Returns where the section ends: a blank line can end one
    that sets its words aside, since a missed diagnosis would go unnoticed."""
    sentence, relatives, lifted = first, False, False
    for token in range(first, end):
        flag, role = flags[token], roles[token]
        if token > first and flag & ENDS:
            # "Allergies: none." leaves nothing for the section to hold.
            if flag & (f.PARAGRAPH | f.BULLET) == f.PARAGRAPH or (
                sentence == first and roles[first] & roles[token - 1] & m.NOTHING
            ):
                return token
            sentence, lifted = token, False
        relatives |= role & m.REACH == m.PERSON
        if role & m.SUBJECT and not role & m.PRONOUN and mark & _SET_ASIDE and sentence > first:
            lifted |= token - sentence < 3 and bool(role & m.PATIENT or not relatives)
        lifted &= not role & m.FAMILY
        implied[token] = 0 if lifted else mark
    return end


@njit(nogil=True)
def find_sections(
    hashes: Longs, flags: Ints, roles: Longs, headings: Longs, sections: Marks
) -> NDArray[np.uint8]:
    """Fill in each token's `Section`, give headings their role, and return each token's implied
    mark, in which RESOLVED means that the section tells of this stay."""
    count = len(hashes)
    ends, possible = np.empty(count + 1, np.int32), 0
    for token in range(1, count):
        ends[np.uint64(possible)] = token
        flag = flags[token]
        # An export that lost its line breaks leaves a comma: "ALLERGIES,1. Penicillin".
        parted = (flag & (f.COMMA | f.SPACE) == f.COMMA) | (flag & f.DASH != 0)
        possible += (flag & (f.COLON | f.NEW_LINE) != 0) | (parted & flags[token - 1] & f.CAPITALS)
    ends[possible] = count

    implied = np.zeros(count, np.uint8)
    current = opened = 0
    for end in ends[: possible + 1]:
        entry, first = _heading(hashes, flags, roles, end, headings) if end < count else (1, count)
        if not entry:
            continue
        if entry == _UNKNOWN and first == opened and current:
            continue
        for token in range(first, end):
            if not roles[token] & m.FINDING:
                roles[token] = m.HEADING
        minor = entry == _UNKNOWN and not flags[first] & f.PARAGRAPH
        if minor and (current >> 8 & 0xFF == _FINDINGS or current & m.STAY):
            continue
        if entry & m.SUBHEADING and current and not current & _SET_ASIDE:
            continue
        closed = first
        if current & m.MARKS:
            closed = _imply(flags, roles, implied, opened, first, current & m.MARKS)
        elif current & m.STAY:
            implied[opened:first] = m.RESOLVED
        sections[opened:closed] = current >> 8 & 0xFF
        current, opened = entry & (m.CUE - 1), end
    return implied
