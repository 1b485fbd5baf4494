"""Moves a finding to another section, where its own sentence says more than its heading."""

from dxlens.kernels.compiling import Rows, as_int, helper, kernel
from dxlens.nlp.assertions import cue_flags as m
from dxlens.nlp.reading import Section
from dxlens.nlp.tokenizer import flags as f

_SUMMARY, _PLAN, _COMPLAINT = int(Section.SUMMARY), int(Section.PLAN), int(Section.COMPLAINT)
_REASONING = int(Section.REASONING)
_NARRATIVE, _EARLIER = int(Section.NARRATIVE), int(Section.EARLIER)
_BY_PROBLEM = 1 << Section.PLAN | 1 << Section.COURSE
# A list of problems often follows these with no heading of its own.
_BEFORE_PROBLEMS = 1 << Section.NONE | 1 << Section.FINDINGS | 1 << Section.RESULTS
_PROSE = m.SUBJECT | m.VERB | m.PREPOSITION | m.CAUSE | m.CONTRAST | m.HEADING
_TENSED = m.VERB | m.PAST | m.PRESENTING
# In tokens. These bounds keep the work linear, whatever the text.
_LONGEST_CLAUSE = 30
_LONGEST_BULLET = 150
_LONGEST_TITLE = 6
_BESIDE = 4


@helper
def _role_before(words: Rows, first: int, wanted: int, reach: int, stops: int) -> int:
    """The last token before `first` with one of these roles, or -1, whose role has none."""
    for token in range(first - 1, max(first - reach, 0) - 1, -1):
        if words[token + 1].flags & stops or words[token].role & m.HEADING:
            break
        if words[token].role & wanted:
            return token
    return -1


@helper
def _role_after(words: Rows, end: int, wanted: int, reach: int, stops: int) -> int:
    for token in range(end, end + reach):
        if words[token].flags & stops:
            break
        if words[token].role & wanted:
            return token
    return -1


@helper
def _in_narrative(words: Rows, first: int, end: int, marks: int) -> int:
    """The section of a finding in the narrative, by the verb before it, or else the one after."""
    verb = _role_before(words, first, _TENSED, _LONGEST_CLAUSE, f.STATEMENT)
    if verb >= 0 and words[verb].role & m.PRESENTING:
        return _COMPLAINT
    if verb < 0:
        verb = _role_after(words, end, _TENSED, _LONGEST_CLAUSE, f.STATEMENT)
    if verb < 0 or marks & m.PRESENT or not words[verb].role & m.PAST:
        return _NARRATIVE
    # "Has had" is no past tense.
    return _NARRATIVE if words[verb - 1].role & (m.HAVING | m.PAST) == m.HAVING else _EARLIER


@helper
def _is_remote(words: Rows, first: int, end: int) -> bool:
    before = _role_before(words, first, m.REMOTE | m.FINDING, _BESIDE, f.BREAK)
    after = _role_after(words, end, m.REMOTE | m.FINDING, _BESIDE, f.BREAK)
    return bool((words[before].role | words[after].role) & m.REMOTE)


@helper
def _is_numbered(words: Rows, start: int) -> bool:
    """Whether a sentence that starts here follows the number of an item."""
    flags = words[start - 1].flags
    return flags & f.NUMBER != 0 and flags & (f.STATEMENT | f.COLON) != 0


@helper
def _in_summary(words: Rows, first: int) -> int:
    """The section of a finding in the summary, by what stands before it in its sentence."""
    seen = 0
    for token in range(first, first - _LONGEST_CLAUSE - 1, -1):
        role, flags = words[token].role, words[token].flags
        if role & m.PLANNING:
            # A differential weighs the same in a sentence as under its heading.
            return _COMPLAINT if role & m.UNCERTAIN else _PLAN
        seen |= role
        if words[token - 1].role & m.HEADING or flags & f.COLON:
            return _SUMMARY
        if flags & f.STATEMENT:
            opens_item = flags & (f.LINE | f.BULLET) == f.LINE or _is_numbered(words, token)
            return _REASONING if seen & m.VERB and not opens_item else _SUMMARY
    return _REASONING


@helper
def _detail_section(words: Rows, first: int) -> int:
    """The section of a bullet under a problem, by a label such as "Medical reasoning:". It is the
    summary if the finding is in no such bullet."""
    start = first
    while start > 0 and first - start < _LONGEST_BULLET and not words[start].flags & f.LINE:
        start -= 1
    if words[start].flags & (f.BULLET | f.NUMBER) != f.BULLET:
        return _SUMMARY
    label = 0
    for token in range(start, min(start + _LONGEST_TITLE, first)):
        label |= words[token].role
        if words[token + 1].flags & f.COLON and not label & (m.FINDING | m.HEADING):
            # One word, as in "Cardiac:", is a body system whose problems follow.
            return _PLAN if label & m.PLANNING else _REASONING if token > start else _SUMMARY
    return _SUMMARY


@helper
def _statement_start(words: Rows, first: int) -> int:
    """Where the finding's statement starts, or -1 if more than a title's words come before it."""
    start = first
    while not words[start].flags & f.STATEMENT and start:
        start -= 1
        if first - start > _LONGEST_TITLE or words[start].role & _PROSE:
            return -1
    return start


@helper
def _titles_problem(words: Rows, first: int, end: int) -> bool:
    """Whether the finding is in the title of an item or a line: "2. Fever and cough"."""
    start = _statement_start(words, first)
    if start < 0:
        return False
    opening, closing = words[start], words[end]
    if not opening.role & m.FINDING:
        # "Right knee pain" is a title, and "monitor pain" is none, so bullets must follow it.
        own_line = opening.flags & f.NEW_LINE or _is_numbered(words, start)
        detailed = closing.flags & (f.BULLET | f.NUMBER) == f.BULLET
        return bool(own_line and detailed and not opening.flags & f.BULLET)
    if opening.flags & f.BULLET or _is_numbered(words, start):
        # "2. Fever workup" is an order.
        return bool(
            closing.flags & (f.BREAK | f.ITEM | f.SLASH) or closing.role & (m.AND | m.CAUSE)
        )
    closed = closing.flags & (f.BREAK | f.ITEM) or closing.role & (m.WITH | m.CAUSE)
    return bool(opening.flags & f.NEW_LINE and closed)


@helper
def _follows_hash(words: Rows, first: int) -> bool:
    """Whether the finding is in a line such as "# Chronic heart failure"."""
    start = first
    while start and first - start < _LONGEST_TITLE and not words[start].flags & f.STATEMENT:
        start -= 1
    return words[start].flags & (f.HASH | f.NEW_LINE | f.NUMBER) == f.HASH | f.NEW_LINE


@helper
def _has_summary(words: Rows, phrases: Rows) -> bool:
    for row in range(len(phrases)):
        if phrases[row].target >= 0 and words[as_int(phrases[row].first)].section == _SUMMARY:
            return True
    return False


@helper
def _stands_for_summary(words: Rows, first: int, end: int, section: int) -> bool:
    """In a note with no assessment: whether the finding is concluded, or titles a problem."""
    if not (_BEFORE_PROBLEMS >> section & 1 or section == _NARRATIVE):
        return False
    cue = _role_before(words, first, m.CONCLUDING | _PROSE, _LONGEST_TITLE, f.STATEMENT)
    while cue > 0 and words[cue].role & m.CONTINUATION:
        cue -= 1
    if words[cue].role & m.CONCLUDING:
        return True
    start = _statement_start(words, first)
    if start <= 0 or words[start - 1].role & m.HEADING:
        return False
    # A history opens its lines with complaints, so there only a numbered item counts.
    is_titled = section != _NARRATIVE and _titles_problem(words, first, end)
    return is_titled or _is_numbered(words, start)


@helper
def _goes_on_from(words: Rows, earlier: int, first: int) -> bool:
    """Whether it is listed with the finding that ends at `earlier`: "cirrhosis with ascites"."""
    if not 0 < earlier <= first <= earlier + _BESIDE:
        return False
    for token in range(earlier, first + 1):
        if words[token].flags & f.STATEMENT or words[token].role & (m.SUBJECT | m.VERB):
            return False
    return True


@kernel
def override_sections(words: Rows, phrases: Rows) -> None:
    has_summary, summed_up_to = _has_summary(words, phrases), 0
    for row in range(len(phrases)):
        first, end = as_int(phrases[row].first), as_int(phrases[row].after)
        section, marks = as_int(words[first].section), words[first].marks
        if phrases[row].target < 0 or marks & (m.NEGATED | m.FAMILY | m.HYPOTHETICAL):
            continue
        if marks & m.HISTORICAL:
            if section != _SUMMARY and _is_remote(words, first, end):
                section = _EARLIER
        elif section == _SUMMARY:
            section = _detail_section(words, first)
            if section == _SUMMARY:
                section = _in_summary(words, first)
        elif section == _PLAN and marks & m.UNCERTAIN:
            section = _COMPLAINT if _in_summary(words, first) == _COMPLAINT else _PLAN
        elif not has_summary and (
            _goes_on_from(words, summed_up_to, first)
            or _stands_for_summary(words, first, end, section)
        ):
            section, summed_up_to = _SUMMARY, end
        elif section == _NARRATIVE:
            section = _in_narrative(words, first, end, marks)
        elif _BY_PROBLEM >> section & 1:
            section = _SUMMARY if _titles_problem(words, first, end) else section
        elif _BEFORE_PROBLEMS >> section & 1 and _follows_hash(words, first):
            section = _SUMMARY
        for token in range(first, end):
            words[token].section = section
