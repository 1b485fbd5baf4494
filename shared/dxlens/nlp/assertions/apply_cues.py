"""Applies each cue to its scope, and settles each token's assertion."""

import numpy as np

from dxlens.kernels.compiling import Bytes, Ints, Longs, helper, kernel
from dxlens.kernels.lookup import Table
from dxlens.nlp.assertions import cue_flags as m
from dxlens.nlp.assertions.backward import antecedent, scope_before
from dxlens.nlp.assertions.forward import scope_end
from dxlens.nlp.assertions.overruling import overrule
from dxlens.nlp.assertions.pronouns import follow_relative
from dxlens.nlp.assertions.roles import END, ENDS, FIRST, ROLE, find_roles, unit_end, unit_start
from dxlens.nlp.assertions.section_overrides import place_findings
from dxlens.nlp.assertions.sections import find_sections
from dxlens.nlp.reading import Assertion, Section
from dxlens.nlp.tokenizer import flags as f

# "No family history of cancer" is negated, and "a history of possible stroke" is historical.
_PRECEDENCE = ("NEGATED", "FAMILY", "HYPOTHETICAL", "HISTORICAL", "UNCERTAIN")
_ASSERTION_OF = np.array(
    [
        next((Assertion[name] for name in _PRECEDENCE if marks >> Assertion[name] & 1), 0)
        for marks in range(m.MARKS + 1)
    ],
    np.uint8,
)
_LISTS = 1 << Section.SUMMARY | 1 << Section.COMPLAINT | 1 << Section.BACKGROUND
_STORIES = 1 << Section.NARRATIVE | 1 << Section.COURSE
_RESULTS = int(Section.RESULTS)
_SIGNS = f.MINUS_BEFORE | f.MINUS_AFTER | f.QUESTION_BEFORE | f.QUESTION_AFTER
_LEADS_IN = f.COLON | f.DASH | f.OPEN | f.QUESTION
_NO_OBJECT = m.CONTRAST | m.AND | m.OR | m.VERB | m.PREPOSITION | m.ADVERB | m.CAUSE | m.SUBJECT
_LOOK_BACK = 30


@helper
def _mark(marks: Bytes, first: int, end: int, cue: int) -> None:
    for token in range(first, end):
        marks[np.uint64(token)] |= cue & m.MARKS


@helper
def _mark_ahead(roles: Longs, marks: Bytes, first: int, end: int, cue: int) -> None:
    """In "if her asthma worsens" and "does not help his gout", the illness is taken as known."""
    supposes = cue & m.HYPOTHETICAL and cue & m.REACH != m.PERSON
    doubts = cue & m.UNCERTAIN and cue & m.REACH == m.SENTENCE
    spares = supposes or doubts or (cue & m.NEGATED and cue & m.REACH == m.PHRASE)
    spared = False
    for token in range(first, end):
        role = roles[token]
        if not role & m.FURTHER:
            spared = bool(spares and role & m.FINDING and roles[token - 1] & m.PRESUPPOSES)
        marks[token] |= 0 if spared else cue & m.MARKS


@helper
def _leads(roles: Longs, flags: Ints, end: int) -> bool:
    """Whether a finding comes straight after the cue."""
    return bool(roles[end] & m.FINDING) and not flags[end] & (f.BREAK | ENDS)


@helper
def _stands_last(roles: Longs, flags: Ints, first: int, end: int) -> bool:
    """Whether nothing follows the cue in its phrase, or only the next label of a form."""
    if roles[end] & m.HEADING:
        return True
    if flags[first] & flags[end] & f.DASH and not flags[end] & f.HYPHEN:
        return True  # It has a table's cell to itself.
    if flags[end] & (ENDS | f.COMMA | f.CLOSE | f.COLON):
        return not flags[end] & f.COLON
    after = unit_end(roles, end)
    return after < len(flags) and bool(flags[after] & f.COLON) and not roles[end] & m.CUE


@helper
def _points_back(roles: Longs, flags: Ints, first: int, end: int, cue: int) -> bool:
    """Whether a cue that looks forward is here said of what stands before it."""
    if _stands_last(roles, flags, first, end):
        # "Fever: no" and "diabetes (mother)".
        return bool(flags[first] & _LEADS_IN or cue & m.ELSE_BACKWARD)
    following = roles[end]
    if not cue & m.ELSE_BACKWARD or flags[end] & f.COLON:
        return False
    if flags[end] & (f.OPEN | f.DASH):
        return True
    if following & (m.FINDING | m.AFFIRMING) or (
        cue & m.UNCERTAIN and following & (m.CAUSE | m.VERB)
    ):
        return False
    if following & _NO_OBJECT:
        return True
    follows_finding = first > 0 and roles[first - 1] & m.FINDING and not flags[first] & f.BREAK
    return bool(follows_finding) and not cue & m.UNCERTAIN


@helper
def _is_terse(roles: Longs, flags: Ints, marks: Bytes, first: int, cue: int, section: int) -> bool:
    """Whether a denial qualifies one diagnosis of a list: "CAD without angina, asthma, gout"."""
    listing = _LISTS >> section & 1 or (cue & m.REACH == m.LIST and not section)
    if not (listing and cue & m.NEGATED and first) or flags[first] & ENDS or cue & m.VERB:
        return False
    return bool(roles[first - 1] & m.FINDING) and not marks[first - 1] & m.NEGATED


@helper
def _resumes(roles: Longs, flags: Ints, warning: int, first: int) -> bool:
    """Whether "including" lists the risks that were named at `warning`."""
    if warning < 0 or first - warning > _LOOK_BACK:
        return False
    sentences = 0
    for token in range(warning, first + 1):
        sentences += bool(flags[token] & ENDS)
        if roles[token] & (m.HEADING | m.CAUSE) or (sentences and not roles[token] & m.CUE):
            return False
    return sentences <= 1


@helper
def _apply_cues(roles: Longs, flags: Ints, acting: Longs, sections: Bytes, marks: Bytes) -> None:
    warning = -1
    for row in range(len(acting)):
        first, end, cue = acting[row, FIRST], acting[row, END], acting[row, ROLE]
        if roles[first] & m.HEADING:
            continue
        if cue & (m.FORWARD | m.MARKS) == m.FORWARD:
            if _STORIES >> sections[first] & 1:
                for token in range(end, scope_end(roles, flags, end, cue, False)):
                    sections[token] = _RESULTS
            continue
        if cue & m.SWALLOWS and not cue & m.PRESENT:
            _mark(marks, first, end, m.NEGATED if cue & (m.NEGATED | m.NOTHING) else m.HYPOTHETICAL)
        if cue & m.EXAMPLES and _resumes(roles, flags, warning, first):
            cue = m.HYPOTHETICAL | m.FORWARD | m.SENTENCE
        forward, backward = bool(cue & m.FORWARD), bool(cue & m.BACKWARD)
        turns = forward and not backward and not cue & (m.FINDING | m.PRESENT)
        if turns and _points_back(roles, flags, first, end, cue):
            forward, backward = False, True
            cue = cue & ~m.REACH | (m.CLAUSE if cue & m.REACH >= m.LIST else m.PHRASE)
        if backward:
            start, stop = scope_before(roles, flags, first, cue)
            if cue & m.REACH == m.TERM and flags[first] & f.BREAK and _leads(roles, flags, end):
                start = stop
            # "Ten years ago he had..." dates the rest of its sentence.
            dates = (
                cue & m.HISTORICAL and roles[end] & m.SUBJECT and not roles[first - 1] & m.FINDING
            )
            if (start == stop or dates) and cue & m.ELSE_FORWARD:
                forward = cue & m.REACH != m.TERM or _leads(roles, flags, end)
                cue = cue & ~m.REACH | (m.SENTENCE if cue & (m.HISTORICAL | m.FAMILY) else m.PHRASE)
            elif start == stop:
                start, stop = antecedent(roles, flags, marks, first, cue)
            for token in range(start, stop):
                marks[token] &= ~m.HISTORICAL if cue & m.PRESENT else m.MARKS
            _mark(marks, start, stop, cue)
        if forward:
            terse = _is_terse(roles, flags, marks, first, cue, sections[first])
            stop = scope_end(roles, flags, end, cue, terse)
            _mark_ahead(roles, marks, end, stop, cue)
            if cue & m.REACH == m.PERSON:
                follow_relative(roles, flags, marks, first, stop)
            if cue & m.HYPOTHETICAL and m.LIST <= cue & m.REACH <= m.SENTENCE:
                warning = end


@helper
def _apply_signs(roles: Longs, flags: Ints, marks: Bytes) -> None:
    for token in range(len(flags)):
        flag = flags[token]
        if not flag & _SIGNS:
            continue
        if flag & (f.MINUS_BEFORE | f.QUESTION_BEFORE):
            cue = m.UNCERTAIN | m.PHRASE
            if flag & f.MINUS_BEFORE:
                cue = m.NEGATED | (m.CLAUSE if flag & f.CLOSE else m.PHRASE)
            cue |= m.FORWARD | m.FINDING
            _mark(marks, token, scope_end(roles, flags, unit_end(roles, token), cue, False), cue)
        if flag & f.MINUS_AFTER:
            _mark(marks, unit_start(roles, token), token + 1, m.NEGATED)
        elif flag & f.QUESTION_AFTER and not roles[token + 1] & m.PRESENT:
            _mark(marks, unit_start(roles, token), token + 1, m.UNCERTAIN)


@kernel
def read_context(
    hashes: Longs, flags: Ints, phrases: Ints, cues: Table, sieve: Longs, headings: Table
) -> Bytes:
    """Each token's `Assertion` (row 0) and `Section` (row 1)."""
    context = np.zeros((2, len(hashes)), np.uint8)
    marks, sections = context[0], context[1]
    roles, acting = find_roles(hashes, flags, phrases, cues, sieve)
    implied = find_sections(hashes, flags, roles, headings, sections)
    signs = 0
    for token in range(len(flags)):
        signs |= flags[token]
    if signs & _SIGNS:
        _apply_signs(roles, flags, marks)
    _apply_cues(roles, flags, acting, sections, marks)
    for token in range(len(marks)):
        # What a cue calls present is so under any heading, and is still coded once it resolves.
        mark, section = marks[token], implied[token]
        if not mark & m.PRESENT:
            over = mark & ~section & m.RESOLVED
            marks[token] = mark | section & ~m.RESOLVED | (m.HISTORICAL if over else 0)
    overrule(hashes, roles, phrases, marks)
    place_findings(roles, flags, phrases, marks, sections)
    for token in range(len(marks)):
        marks[token] = _ASSERTION_OF[marks[token]]
    return context
