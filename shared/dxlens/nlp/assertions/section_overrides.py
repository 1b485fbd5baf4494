"""Moves a finding to another section, where its own sentence says more than its heading."""

from dxlens.kernels.compiling import Bytes, Ints, Longs, helper
from dxlens.nlp.assertions import cue_flags as m
from dxlens.nlp.assertions.roles import ENDS
from dxlens.nlp.reading import Section
from dxlens.nlp.tokenizer import flags as f

_SUMMARY, _PLAN, _COMPLAINT = int(Section.SUMMARY), int(Section.PLAN), int(Section.COMPLAINT)
_REASONING = int(Section.REASONING)
_NARRATIVE, _EARLIER = int(Section.NARRATIVE), int(Section.EARLIER)
_BY_PROBLEM = 1 << Section.PLAN | 1 << Section.COURSE
_PROSE = m.SUBJECT | m.VERB | m.PREPOSITION | m.CAUSE | m.CONTRAST | m.HEADING
_TENSED = m.VERB | m.PAST | m.PRESENTING
# In tokens. These bounds keep the work linear, whatever the text.
_LONGEST_CLAUSE = 30
_LONGEST_TITLE = 6
_BESIDE = 4


@helper
def _last(roles: Longs, flags: Ints, first: int, wanted: int, reach: int, stops: int) -> int:
    """The last token before `first` with one of these roles, or -1, whose role has none."""
    for token in range(first - 1, max(first - reach, 0) - 1, -1):
        if flags[token + 1] & stops or roles[token] & m.HEADING:
            break
        if roles[token] & wanted:
            return token
    return -1


@helper
def _next(roles: Longs, flags: Ints, end: int, wanted: int, reach: int, stops: int) -> int:
    for token in range(end, min(end + reach, len(flags))):
        if flags[token] & stops:
            break
        if roles[token] & wanted:
            return token
    return -1


@helper
def _told_as(roles: Longs, flags: Ints, first: int, end: int, mark: int) -> int:
    """The section of a finding in the narrative, by the verb before it, or else the one after."""
    verb = _last(roles, flags, first, _TENSED, _LONGEST_CLAUSE, ENDS)
    if verb >= 0 and roles[verb] & m.PRESENTING:
        return _COMPLAINT
    if verb < 0:
        verb = _next(roles, flags, end, _TENSED, _LONGEST_CLAUSE, ENDS)
    if verb < 0 or mark & m.PRESENT or not roles[verb] & m.PAST:
        return _NARRATIVE
    # "Has had" is no past tense.
    return _NARRATIVE if roles[verb - 1] & (m.HAVING | m.PAST) == m.HAVING else _EARLIER


@helper
def _is_remote(roles: Longs, flags: Ints, first: int, end: int) -> bool:
    before = _last(roles, flags, first, m.REMOTE | m.FINDING, _BESIDE, f.BREAK)
    after = _next(roles, flags, end, m.REMOTE | m.FINDING, _BESIDE, f.BREAK)
    return bool((roles[before] | roles[after]) & m.REMOTE)


@helper
def _opens_item(roles: Longs, flags: Ints, start: int) -> bool:
    """Whether a sentence that starts here follows a number or a bullet."""
    numbered = start and flags[start - 1] & f.NUMBER and flags[start - 1] & (ENDS | f.COLON)
    return bool(numbered or flags[start] & f.BULLET)


@helper
def _weighed_as(roles: Longs, flags: Ints, first: int) -> int:
    """The section of a finding in the summary, by what stands before it in its sentence."""
    seen = 0
    for token in range(first, max(first - _LONGEST_CLAUSE, 0) - 1, -1):
        role = roles[token]
        if role & m.PLANNING:
            # A differential weighs the same in a sentence as under its heading.
            return _COMPLAINT if role & m.UNCERTAIN else _PLAN
        seen |= role
        if not token or roles[token - 1] & m.HEADING or flags[token] & (f.COLON | f.LINE):
            return _SUMMARY
        if flags[token] & ENDS:
            return (
                _REASONING if seen & m.VERB and not _opens_item(roles, flags, token) else _SUMMARY
            )
    return _REASONING


@helper
def _titles_problem(roles: Longs, flags: Ints, first: int, end: int) -> bool:
    """Whether the finding is in the title of a numbered or bulleted item: "2. Fever and cough"."""
    start = first
    while start and not flags[start] & ENDS:
        start -= 1
        if first - start > _LONGEST_TITLE or roles[start] & _PROSE:
            return False
    if not (roles[start] & m.FINDING and _opens_item(roles, flags, start)):
        return False
    # "2. Fever workup" is an order.
    closed = end == len(flags) or flags[end] & (f.BREAK | ENDS | f.SLASH)
    return bool(closed or roles[end] & (m.AND | m.CAUSE))


@helper
def place_findings(roles: Longs, flags: Ints, phrases: Ints, marks: Bytes, sections: Bytes) -> None:
    for row in range(len(phrases)):
        first, end = phrases[row, 1], phrases[row, 2]
        section, mark = sections[first], marks[first]
        if phrases[row, 0] < 0 or mark & (m.NEGATED | m.FAMILY | m.HYPOTHETICAL):
            continue
        if mark & m.HISTORICAL:
            if section != _SUMMARY and _is_remote(roles, flags, first, end):
                section = _EARLIER
        elif section == _SUMMARY:
            section = _weighed_as(roles, flags, first)
        elif section == _PLAN and mark & m.UNCERTAIN:
            section = _COMPLAINT if _weighed_as(roles, flags, first) == _COMPLAINT else _PLAN
        elif section == _NARRATIVE:
            section = _told_as(roles, flags, first, end, mark)
        elif _BY_PROBLEM >> section & 1 and _titles_problem(roles, flags, first, end):
            section = _SUMMARY
        for token in range(first, end):
            sections[token] = section
