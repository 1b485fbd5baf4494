"""The scope of a cue that looks backward."""

from dxlens.kernels.compiling import Rows, helper
from dxlens.nlp.assertions import cue_flags as m
from dxlens.nlp.assertions.words import phrase_start
from dxlens.nlp.tokenizer import flags as f

_LONGEST_SCOPE = 60
_LONGEST_ITEM = 9
_CLAUSE_START = m.CONTRAST | m.SUBJECT | m.HEADING


@helper
def scope_before(words: Rows, end: int, cue: int) -> tuple[int, int]:
    """The tokens that the cue at `end` covers. They are none if it has no subject of its own."""
    reach = cue & m.REACH
    cell = words[end].flags & (f.DASH | f.NEW_LINE | f.STOP) == f.DASH
    if words[end].flags & f.STATEMENT and not (cell or words[end].flags & (f.QUESTION | f.COLON)):
        return end, end
    if reach == m.TERM and end:
        # "HIV: negative" answers its label, but in "sepsis: cultures negative" the sepsis stands.
        answers = cue & m.NEGATED and not words[end + 1].role & m.CONTINUATION
        if words[end - 1].role & m.CUE or (words[end].flags & f.BREAK and not answers):
            return end, end
    first = end
    nearest = -1  # Where the nearest item starts, once the scope has passed on to others.
    has_finding = has_subject = False
    length = 0
    while first > 0 and end - first < _LONGEST_SCOPE:
        flags = words[first].flags if first < end else 0
        if flags & (f.STATEMENT | f.COLON | f.DASH) or (
            flags & f.OPEN and not flags & f.CLOSE and has_finding
        ):
            break
        before = phrase_start(words, first - 1)
        role = words[before].role
        if role & _CLAUSE_START:
            break
        joins = role & (m.AND | m.OR)
        if flags & f.COMMA or joins:
            if not has_subject or reach == m.PHRASE or (reach == m.TERM and not has_finding):
                break
            # Only a list that a conjunction closes is one subject.
            if nearest < 0 and not joins:
                break
            nearest, length = first if nearest < 0 else nearest, 0
        if role & m.CAUSE or (role & m.PRESUPPOSES and role & m.PREPOSITION):
            # In "a cardiac cause of the pain was excluded", the pain stands.
            if reach != m.CLAUSE or nearest >= 0:
                break
            end, has_finding, has_subject = before, False, False
        elif role & m.FORWARD and not role & m.BACKWARD and has_subject and reach != m.PHRASE:
            first = first if nearest < 0 or not role & m.PRESENT else nearest
            break
        elif role & (m.VERB | m.OBSERVED | m.PREPOSITION) and not role & m.AFFIRMING:
            passes = reach == m.PHRASE and cue & (m.HISTORICAL | m.RESOLVED)
            passes = passes or (role & m.PREPOSITION and reach == m.CLAUSE and nearest < 0)
            if has_subject and (has_finding or not passes):
                # The list was the object of another verb: only its last item is the subject.
                keeps = nearest < 0 or (reach == m.TERM and role & m.VERB and not role & m.HAVING)
                first = first if keeps else nearest
                break
        elif reach == m.TERM and nearest < 0 and has_subject and not (flags & f.SLASH or joins):
            break
        has_finding |= bool(role & m.FINDING)
        has_subject |= not role & m.CUE or role & (m.REACH | m.FORWARD) == m.TERM
        length += 1
        if length > _LONGEST_ITEM:
            first = first if nearest < 0 else nearest
            break
        first = before
    return (first, end) if has_subject else (end, end)


@helper
def antecedent(words: Rows, end: int, cue: int) -> tuple[int, int]:
    """What "it was ruled out" speaks of: the last suspicion, in this sentence or the one before.
    With none, and after a pronoun, the last finding."""
    sentences, first, last = 0, end, end
    pronoun, settles = False, cue & m.NEGATED and cue & m.REACH != m.TERM
    for token in range(end - 1, max(end - _LONGEST_SCOPE, 0) - 1, -1):
        role = words[token].role
        sentences += bool(words[token + 1].flags & f.STATEMENT)
        if sentences > 1 or role & m.HEADING:
            break
        pronoun |= bool(role & m.PRONOUN) and end - token < 4
        if words[token].marks & (m.UNCERTAIN | m.HYPOTHETICAL) and not role & m.CUE and settles:
            first = token
            while (
                first > max(token - _LONGEST_SCOPE, 0)
                and words[first - 1].marks == words[token].marks
            ):
                first -= 1
            return first, token + 1
        if role & m.FINDING and last == end and first == end:
            first, last = phrase_start(words, token), token + 1
    # "Which was negative" is said of a test, and leaves the finding that prompted it alone.
    adjacent = end - last <= 1 and not cue & m.OBSERVED and cue & m.REACH != m.TERM
    return (
        (first, last) if pronoun and (adjacent or cue & (m.RULED_OUT | m.RESOLVED)) else (end, end)
    )
