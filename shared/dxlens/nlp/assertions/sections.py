"""Finds the headings, and what each implies for the words under it."""

import numpy as np

from dxlens.kernels.compiling import Bytes, Ints, Longs, helper, step
from dxlens.kernels.hashing import joined
from dxlens.kernels.lookup import Table, look_up
from dxlens.nlp.assertions import cue_flags as m
from dxlens.nlp.assertions.roles import ENDS
from dxlens.nlp.reading import Section
from dxlens.nlp.tokenizer import flags as f

_LONGEST_HEADING = 8
_LONGEST_HYPOTHETICAL = 80
_PROSE = m.SUBJECT | m.VERB | m.OBSERVED | m.CONTRAST
_OPENS = ENDS | f.COLON | f.NEW_LINE | f.COMMA
_UNKNOWN, _LAST = m.CUE, m.HEADING  # Entries for a heading that is not listed, and for the end.
_ITEMISED = 1 << Section.FINDINGS | 1 << Section.SYSTEMS | 1 << Section.RESULTS
_SET_ASIDE = m.FAMILY | m.HYPOTHETICAL | m.NEGATED | m.UNCERTAIN


@helper
def _listed(hashes: Longs, first: int, limit: int, headings: Table) -> tuple[int, int]:
    """The entry of the longest listed heading from `first`, or 0; and its end."""
    found, end, value = 0, first, hashes[first]
    for token in range(first + 1, limit + 1):
        entry = look_up(headings, value)
        if entry & m.CUE:
            found, end = entry, token
        if not entry & m.LONGER or token == limit:
            break
        value = joined(value, hashes[token])
    return found, end


@helper
def _heading(
    hashes: Longs, flags: Ints, roles: Longs, end: int, headings: Table
) -> tuple[int, int]:
    """The entry and the first token of the heading that ends before `end`. The entry is 0 if
    these words are no heading."""
    first, seen, capitals = end - 1, roles[end - 1], flags[end - 1] & f.CAPITALS
    while first and end - first < _LONGEST_HEADING and not flags[first] & _OPENS:
        first -= 1
        seen |= roles[first]
        capitals &= flags[first]
    opening, labelled = flags[first], flags[end] & f.COLON
    # Capitals and a colon make a label even of "IMPRESSION AT THIS TIME".
    prose = seen & (m.VERB if capitals and labelled else _PROSE)
    clean = opening & _OPENS and not prose and not roles[first] & m.NEGATED
    if not labelled:
        # Without a colon, a heading must fill its line, and be no item of a list.
        item = opening & (f.BULLET | f.PARAGRAPH) == f.BULLET and first and not capitals
        stands_out = opening & (ENDS | f.COLON) and opening & f.CAPITALISED
        wraps = (
            flags[end] & (f.NEW_LINE | f.ITEM) == f.NEW_LINE and first and not opening & f.NEW_LINE
        )
        if item or wraps or not clean or not stands_out or (flags[end] & f.DOT and not capitals):
            return 0, end
    best = start = size = 0
    for token in range(first, end):
        entry, stop = _listed(hashes, token, end, headings)
        if stop - token <= size:
            continue
        if token == first and stop == end and opening & _OPENS:
            fits = bool(labelled or not entry & m.SUBHEADING)
        elif not labelled:
            fits = capitals and stop == end and not seen & m.FINDING and not entry & m.SUBHEADING
        elif clean and not seen & m.FINDING:
            fits = True
        else:
            # A heading that runs on from the sentence before it.
            fits = stop == end and flags[token] & f.CAPITALISED and not roles[token] & m.FURTHER
            fits = fits and not (token and roles[token - 1] & m.NEGATED)
        if fits:
            best, size = entry, stop - token
            start = first if clean and not seen & m.FINDING else token
    if best:
        return best, start
    alone = opening & f.PARAGRAPH or opening & flags[end] & f.NEW_LINE
    plain = labelled and clean and not seen & (m.FINDING | m.ACTS | m.EXAMPLES)
    return (_UNKNOWN if plain and opening & f.CAPITALISED and (alone or capitals) else 0), first


@helper
def _imply(flags: Ints, roles: Longs, implied: Bytes, first: int, end: int, mark: int) -> int:
    """Give a section's words its mark. Returns where the section ends: a blank line ends it,
    and a sentence about the patient steps out of one that sets its words aside."""
    sentence, relatives, lifted = first, False, False
    for token in range(first, end):
        flag, role = flags[token], roles[token]
        if token > first and flag & ENDS:
            # "Allergies: none." leaves nothing for the section to hold.
            empty = sentence == first and roles[token - 1] & m.NOTHING and not flag & f.BULLET
            long = mark & m.HYPOTHETICAL and token - first > _LONGEST_HYPOTHETICAL
            if empty or long or flag & (f.PARAGRAPH | f.BULLET) == f.PARAGRAPH:
                return token
            sentence, lifted = token, False
        relatives |= role & m.REACH == m.PERSON or bool(role & m.FAMILY)
        if role & m.SUBJECT and not role & m.PRONOUN and mark & _SET_ASIDE and sentence > first:
            lifted |= token - sentence < 3 and bool(role & m.PATIENT or not relatives)
        # In "she says that it is common", the patient is only the informant.
        lifted &= not (role & m.FAMILY or (mark & m.FAMILY and role & m.TELLING and relatives))
        implied[token] |= 0 if lifted else mark
    return end


@step
def find_sections(
    hashes: Longs, flags: Ints, roles: Longs, headings: Table, sections: Bytes
) -> Bytes:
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
        entry, first = _LAST, count
        if end < count:
            entry, first = _heading(hashes, flags, roles, end, headings)
        # The first label under a heading is an item of it: "ALLERGIES: CODEINE: nausea".
        if not entry or (entry == _UNKNOWN and first == opened and current):
            continue
        for token in range(first, end):
            # A heading that is also a finding, as "Allergies" is, asserts nothing.
            implied[token] = m.HYPOTHETICAL if roles[token] & m.FINDING else 0
            roles[token] = m.HEADING
        minor = entry == _UNKNOWN and not flags[first] & f.PARAGRAPH
        if minor and (_ITEMISED >> (current >> 8 & 0xFF) & 1 or current & m.STAY):
            continue
        if entry & m.SUBHEADING and current and not current & _SET_ASIDE:
            continue
        closed = first
        if current & m.MARKS:
            closed = _imply(flags, roles, implied, opened, first, current & m.MARKS)
        elif current & m.STAY:
            for token in range(opened, first):
                implied[token] |= m.RESOLVED
        for token in range(opened, closed):
            sections[np.uint64(token)] = current >> 8 & 0xFF
        current, opened = entry & (m.CUE - 1), end
    return implied
