"""How far a cue reaches over the words before it."""

from dxlens.kernels.compiling import Bytes, Ints, Longs, helper
from dxlens.nlp.assertions import cue_flags as m
from dxlens.nlp.assertions.roles import ENDS, unit_start
from dxlens.nlp.tokenizer import flags as f

_LONGEST_SCOPE = 60
_LONGEST_ITEM = 9
_CLAUSE_START = m.CONTRAST | m.SUBJECT | m.HEADING


@helper
def scope_before(roles: Longs, flags: Ints, end: int, cue: int) -> tuple[int, int]:
    """The tokens that the cue at `end` covers. They are none if it has no subject of its own."""
    reach = cue & m.REACH
    cell = flags[end] & (f.DASH | f.NEW_LINE | f.STOP) == f.DASH
    if flags[end] & ENDS and not (cell or flags[end] & (f.QUESTION | f.COLON)):
        return end, end
    if reach == m.TERM and end:
        # "HIV: negative" answers its label, but in "sepsis: cultures negative" the sepsis stands.
        answers = cue & m.NEGATED and not roles[end + 1] & m.FURTHER
        if roles[end - 1] & m.CUE or (flags[end] & f.BREAK and not answers):
            return end, end
    first = end
    nearest = -1  # Where the nearest item starts, once the scope has passed on to others.
    found = worded = False
    words = 0
    while first > 0 and end - first < _LONGEST_SCOPE:
        flag = flags[first] if first < end else 0
        if flag & (ENDS | f.COLON | f.DASH) or (flag & f.OPEN and not flag & f.CLOSE and found):
            break
        before = unit_start(roles, first - 1)
        role = roles[before]
        if role & _CLAUSE_START:
            break
        joins = role & (m.AND | m.OR)
        if flag & f.COMMA or joins:
            if not worded or reach == m.PHRASE or (reach == m.TERM and not found):
                break
            # Only a list that a conjunction closes is one subject.
            if nearest < 0 and not joins:
                break
            nearest, words = first if nearest < 0 else nearest, 0
        if role & m.CAUSE or (role & m.PRESUPPOSES and role & m.PREPOSITION):
            # In "a cardiac cause of the pain was excluded", the pain stands.
            if reach != m.CLAUSE or nearest >= 0:
                break
            end, found, worded = before, False, False
        elif role & m.FORWARD and not role & m.BACKWARD and worded and reach != m.PHRASE:
            first = first if nearest < 0 or not role & m.PRESENT else nearest
            break
        elif role & (m.VERB | m.OBSERVED | m.PREPOSITION) and not role & m.AFFIRMING:
            passes = reach == m.PHRASE and cue & (m.HISTORICAL | m.RESOLVED)
            passes = passes or (role & m.PREPOSITION and reach == m.CLAUSE and nearest < 0)
            if worded and (found or not passes):
                # The list was the object of another verb: only its last item is the subject.
                keeps = nearest < 0 or (reach == m.TERM and role & m.VERB and not role & m.HAVING)
                first = first if keeps else nearest
                break
        elif reach == m.TERM and nearest < 0 and worded and not (flag & f.SLASH or joins):
            break
        found |= bool(role & m.FINDING)
        worded |= not role & m.CUE or role & (m.REACH | m.FORWARD) == m.TERM
        words += 1
        if words > _LONGEST_ITEM:
            first = first if nearest < 0 else nearest
            break
        first = before
    return (first, end) if worded else (end, end)


@helper
def antecedent(roles: Longs, flags: Ints, marks: Bytes, end: int, cue: int) -> tuple[int, int]:
    """What "it was ruled out" speaks of: the last suspicion, in this sentence or the one before.
    With none, and after a pronoun, the last finding."""
    sentences, first, last = 0, end, end
    pronoun, settles = False, cue & m.NEGATED and cue & m.REACH != m.TERM
    for token in range(end - 1, max(end - _LONGEST_SCOPE, 0) - 1, -1):
        role = roles[token]
        sentences += bool(flags[token + 1] & ENDS)
        if sentences > 1 or role & m.HEADING:
            break
        pronoun |= bool(role & m.PRONOUN) and end - token < 4
        if marks[token] & (m.UNCERTAIN | m.HYPOTHETICAL) and not role & m.CUE and settles:
            first = token
            while first > max(token - _LONGEST_SCOPE, 0) and marks[first - 1] == marks[token]:
                first -= 1
            return first, token + 1
        if role & m.FINDING and last == end and first == end:
            first, last = unit_start(roles, token), token + 1
    # "Which was negative" is said of a test, and leaves the finding that prompted it alone.
    adjacent = end - last <= 1 and not cue & m.OBSERVED and cue & m.REACH != m.TERM
    return (
        (first, last) if pronoun and (adjacent or cue & (m.RULED_OUT | m.RESOLVED)) else (end, end)
    )
