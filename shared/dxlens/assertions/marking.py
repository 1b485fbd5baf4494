"""Applies each cue to its scope, and settles each token's assertion."""

import numpy as np
from numba import njit

from dxlens.assertions import meanings as m
from dxlens.assertions.backward import antecedent, scope_before
from dxlens.assertions.forward import scope_end
from dxlens.assertions.roles import ENDS, SIGNS, Ints, Longs, Marks, find_roles
from dxlens.assertions.sections import find_sections
from dxlens.features.reading import Assertion, Section
from dxlens.text import flags as f
from dxlens.text.hashing import joined, slot_of

# "No family history of cancer" is negated, and "a history of possible stroke" is historical.
_PRECEDENCE = ("NEGATED", "FAMILY", "HYPOTHETICAL", "HISTORICAL", "UNCERTAIN")
_ASSERTION_OF = np.array(
    [
        next((Assertion[name] for name in _PRECEDENCE if marks >> Assertion[name] & 1), 0)
        for marks in range(m.MARKS + 1)
    ],
    np.uint8,
)
_LISTING = (int(Section.SUMMARY), int(Section.BACKGROUND))
_LEADS_IN = f.COLON | f.DASH | f.OPEN | f.QUESTION
_NO_OBJECT = m.CONTRAST | m.AND | m.OR | m.VERB | m.PREPOSITION | m.ADVERB | m.CAUSE | m.SUBJECT
_LOOK_BACK = 30


@njit(nogil=True)
def _mark(marks: Marks, first: int, end: int, mark: int) -> None:
    for token in range(first, end):
        marks[token] |= mark & m.MARKS


@njit(nogil=True)
def _stands_last(roles: Longs, flags: Ints, end: int) -> bool:
    """Whether nothing follows the cue in its phrase, or only the next label of a form."""
    if roles[end] & m.HEADING or flags[end] & (ENDS | f.COMMA | f.CLOSE):
        return not (end < len(flags) and flags[end] & f.COLON and not roles[end] & m.HEADING)
    after = end + 1
    while roles[after] & m.FURTHER:
        after += 1
    return after < len(flags) and bool(flags[after] & f.COLON) and not roles[end] & m.CUE


@njit(nogil=True)
def _points_back(roles: Longs, flags: Ints, first: int, end: int, cue: int) -> bool:
    """Whether a cue that usually looks forward is here said of what stands before it."""
    last = _stands_last(roles, flags, end)
    if flags[first] & _LEADS_IN and last:
        return True  # "Fever: no", "diabetes (mother)".
    if not cue & m.ELSE_BACKWARD or roles[end] & m.FINDING and not last:
        return False
    if last or flags[end] & (f.OPEN | f.DASH):
        return True
    if cue & m.UNCERTAIN and roles[end] & (m.CAUSE | m.VERB):
        return False  # "Anemia, likely due to bleeding".
    if roles[end] & _NO_OBJECT and not roles[end] & m.AFFIRMING:
        return True
    follows_finding = first > 0 and roles[first - 1] & m.FINDING and not flags[first] & f.BREAK
    return bool(follows_finding) and not cue & m.UNCERTAIN and not roles[end] & m.AFFIRMING


@njit(nogil=True)
def _after_diagnosis(roles: Longs, flags: Ints, marks: Marks, first: int) -> bool:
    """Whether the cue comes right after a finding that stands."""
    return (
        first > 0
        and bool(roles[first - 1] & m.FINDING)
        and not flags[first] & ENDS
        and not marks[first - 1] & m.NEGATED
    )


@njit(nogil=True)
def _apply_cues(roles: Longs, flags: Ints, acting: Ints, sections: Marks, marks: Marks) -> None:
    warning = -1  # The end of the last hypothetical scope, which "including" takes up again.
    for row in range(len(acting)):
        first, end, cue = acting[row, 0], acting[row, 1], np.int64(acting[row, 2]) & 0x7FFFFFFF
        if roles[first] & m.HEADING:
            continue
        if cue & m.EXAMPLES:
            if warning < 0 or first - warning > _LOOK_BACK or not _resumes(roles, flags, warning, first):
                continue
            cue = m.HYPOTHETICAL | m.FORWARD | m.SENTENCE
        cue |= roles[first] & m.FINDING
        forward, backward = bool(cue & m.FORWARD), bool(cue & m.BACKWARD)
        if forward and not backward and not cue & (m.FINDING | m.PRESENT):
            if _points_back(roles, flags, first, end, cue):
                forward, backward = False, True
                cue = cue & ~m.REACH | (m.CLAUSE if cue & m.REACH >= m.LIST else m.PHRASE)
        if backward:
            start, stop = scope_before(roles, flags, first, cue)
            if start == stop and cue & m.ELSE_FORWARD and not _stands_last(roles, flags, end):
                forward = True
                dated = cue & (m.HISTORICAL | m.RESOLVED)
                cue = cue & ~m.REACH | (m.SENTENCE if dated else m.PHRASE)
            elif start == stop:
                start, stop = antecedent(roles, flags, marks, first, cue)
            if cue & m.PRESENT:
                for token in range(start, stop):
                    marks[token] &= ~m.HISTORICAL
            _mark(marks, start, stop, cue)
        if forward:
            listing = sections[first] in _LISTING or (cue & m.REACH == m.LIST and not sections[first])
            terse = listing and bool(cue & m.NEGATED) and _after_diagnosis(roles, flags, marks, first)
            stop = scope_end(roles, flags, end, cue, terse)
            _mark(marks, end, stop, cue)
            if cue & m.HYPOTHETICAL and cue & m.REACH >= m.CLAUSE and cue & m.REACH != m.PERSON:
                warning = end


@njit(nogil=True)
def _resumes(roles: Longs, flags: Ints, warning: int, first: int) -> bool:
    """Whether "including" lists the risks that were named at `warning`."""
    sentences = 0
    for token in range(warning, first + 1):
        sentences += bool(flags[token] & ENDS)
        if roles[token] & (m.HEADING | m.CAUSE) or (sentences and not roles[token] & m.CUE):
            return False
    return sentences <= 1


@njit(nogil=True)
def _apply_signs(roles: Longs, flags: Ints, marks: Marks) -> None:
    for token in range(len(flags)):
        flag = flags[token]
        if not flag & SIGNS:
            continue
        if flag & (f.MINUS_BEFORE | f.QUESTION_BEFORE):
            cue = m.PHRASE | m.FORWARD | (m.NEGATED if flag & f.MINUS_BEFORE else m.UNCERTAIN)
            end = token + 1
            while end < len(flags) and end - token < 8:
                if not roles[end] & m.FURTHER and (flags[end] & (f.BREAK | ENDS | f.PLUS | SIGNS) or roles[end] & _NO_OBJECT):
                    break
                end += 1
            _mark(marks, token, end, cue)
        if flag & (f.MINUS_AFTER | f.QUESTION_AFTER):
            first = token
            while roles[first] & m.FURTHER:
                first -= 1
            answered = roles[token + 1] & m.PRESENT
            if flag & f.MINUS_AFTER or not answered:
                _mark(marks, first, token + 1, m.NEGATED if flag & f.MINUS_AFTER else m.UNCERTAIN)


@njit(nogil=True)
def _overrule(hashes: Longs, roles: Longs, phrases: Ints, marks: Marks) -> None:
    """A denial settles earlier suspicions of the same code or word; "ruled out" also overrules
    earlier statements of the same code."""
    size = 2
    while size < 2 * len(hashes):
        size *= 2
    keys, said = np.zeros(size, np.int64), np.zeros(size, np.uint8)
    row = len(phrases) - 1
    for token in range(len(hashes) - 1, -1, -1):
        mark, role = marks[token], roles[token]
        if role & (m.CUE | m.FURTHER) or not (role or mark & (m.UNCERTAIN | m.RULED_OUT)):
            continue
        key, end = hashes[token], token + 1
        if role & m.FINDING:
            while phrases[row, 1] > token:
                row -= 1
            key, end = joined(1, phrases[row, 0]), phrases[row, 2]
        if mark & (m.HISTORICAL | m.FAMILY):
            continue
        slot = slot_of(keys, key)
        if mark & m.NEGATED:
            keys[slot] = key
            said[slot] |= mark
        elif said[slot] & (m.NEGATED if mark & m.UNCERTAIN else m.RULED_OUT):
            _mark(marks, token, end, m.NEGATED)


@njit(cache=True, nogil=True)
def read_context(hashes: Longs, flags: Ints, phrases: Ints, cues: Longs, headings: Longs) -> Marks:
    """Each token's `Assertion` (row 0) and `Section` (row 1)."""
    context = np.zeros((2, len(hashes)), np.uint8)
    marks, sections = context[0], context[1]
    roles, acting = find_roles(hashes, flags, phrases, cues)
    implied = find_sections(hashes, flags, roles, headings, sections)
    signs = 0
    for flag in flags:
        signs |= flag
    if signs & SIGNS:
        _apply_signs(roles, flags, marks)
    _apply_cues(roles, flags, acting, sections, marks)
    seen = 0
    for token in range(len(marks)):
        mark, section = marks[token], implied[token]
        current = (mark & m.PRESENT) * m.MARKS
        over = mark & ~section & ~current & m.RESOLVED
        marks[token] = mark | section & ~current & ~m.RESOLVED | (m.HISTORICAL if over else 0)
        seen |= mark | section
    if seen & (m.UNCERTAIN | m.RULED_OUT):
        _overrule(hashes, roles, phrases, marks)
    for token in range(len(marks)):
        marks[token] = _ASSERTION_OF[marks[token]]
    return context
