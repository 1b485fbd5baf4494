"""Moves a finding to another section, where its own sentence says more than its heading."""

from dxlens.assertions import meanings as m
from dxlens.assertions.roles import ENDS
from dxlens.features.reading import Section
from dxlens.text import flags as f
from dxlens.text.compiling import Bytes, Ints, Longs, helper, step

_NARRATIVE, _SUMMARY, _EARLIER = int(Section.NARRATIVE), int(Section.SUMMARY), int(Section.EARLIER)
_PLAN = int(Section.PLAN)
_BY_PROBLEM = 1 << Section.PLAN | 1 << Section.COURSE
_LONGEST_CLAUSE = 30
_LONGEST_TITLE = 6
_PROSE = m.SUBJECT | m.VERB | m.PREPOSITION | m.CAUSE | m.CONTRAST | m.HEADING


@helper
def _is_past(roles: Longs, flags: Ints, first: int) -> bool:
    """By the last verb before the finding in its sentence, or else the first one after it."""
    for token in range(first - 1, max(first - _LONGEST_CLAUSE, 0) - 1, -1):
        if flags[token + 1] & ENDS or roles[token] & m.HEADING:
            break
        if roles[token] & (m.VERB | m.PAST):
            # "Has had" is no past tense.
            return (
                bool(roles[token] & m.PAST) and roles[token - 1] & (m.HAVING | m.PAST) != m.HAVING
            )
    for token in range(first + 1, min(first + _LONGEST_CLAUSE, len(flags))):
        if flags[token] & ENDS:
            break
        if roles[token] & (m.VERB | m.PAST):
            return bool(roles[token] & m.PAST)
    return False


@helper
def _is_planned(roles: Longs, flags: Ints, first: int) -> bool:
    for token in range(first - 1, max(first - _LONGEST_CLAUSE, 0) - 1, -1):
        if flags[token + 1] & ENDS or roles[token] & m.HEADING:
            break
        if roles[token] & m.PLANNING:
            return True
    return False


@helper
def _titles_problem(roles: Longs, flags: Ints, first: int, end: int) -> bool:
    """Whether the finding is in the title of an item: "2. Fever and cough. We will…"."""
    start = first
    while not flags[start] & ENDS:
        start -= 1
        if first - start > _LONGEST_TITLE or roles[start] & _PROSE:
            return False
    # "Stop the drug. Fever" is no item, and "2. Fever workup" is an order.
    numbered = start and flags[start - 1] & f.NUMBER and flags[start - 1] & (ENDS | f.COLON)
    listed = numbered or flags[start] & f.BULLET
    ends = end == len(flags) or flags[end] & (ENDS | f.COLON | f.DASH | f.COMMA)
    opens = first == start or roles[start] & m.FINDING
    return bool(listed and opens and (ends or roles[end] & (m.AND | m.CAUSE)))


@step
def place_findings(roles: Longs, flags: Ints, phrases: Ints, marks: Bytes, sections: Bytes) -> None:
    for row in range(len(phrases)):
        first, end = phrases[row, 1], phrases[row, 2]
        section = sections[first]
        if phrases[row, 0] < 0 or marks[first] & ~m.UNCERTAIN:
            continue
        if section == _SUMMARY and _is_planned(roles, flags, first):
            section = _PLAN
        elif section == _NARRATIVE and _is_past(roles, flags, first):
            section = _EARLIER
        elif _BY_PROBLEM >> section & 1 and _titles_problem(roles, flags, first, end):
            section = _SUMMARY
        for token in range(first, end):
            sections[token] = section
