"""How far a cue reaches over the words that follow it."""

from numba import njit

from dxlens.assertions import meanings as m
from dxlens.assertions.roles import ENDS, Ints, Longs
from dxlens.text import flags as f

_LONGEST_SCOPE = 250
_LOOK_AHEAD = 40
_NEW_CLAUSE = m.CONTRAST | m.CAUSE | m.SUBJECT | m.VERB | m.OBSERVED | m.HEADING


@njit(nogil=True)
def _or_follows(roles: Longs, flags: Ints, token: int, after_comma: bool) -> bool:
    """Whether the words from here are items of a list that "or" closes."""
    for ahead in range(token + 1, min(token + _LOOK_AHEAD, len(flags))):
        if flags[ahead] & (ENDS | f.COLON) or roles[ahead] & (_NEW_CLAUSE | m.NEGATED):
            break
        after_comma &= not flags[ahead] & f.COMMA
        if roles[ahead] & m.OR and not after_comma:
            return True
    return False


@njit(nogil=True)
def _governs_finding(roles: Longs, flags: Ints, token: int) -> bool:
    """Whether a preposition has a finding for its object: "no medication for her asthma"."""
    for ahead in range(token + 1, min(token + 6, len(flags))):
        role = roles[ahead]
        if flags[ahead] & (f.BREAK | ENDS):
            break
        if role & m.FINDING:
            return True
        if role and not role & (m.AFFIRMING | m.PREPOSITION):
            break
    return False


@njit(nogil=True)
def _list_end(roles: Longs, flags: Ints, first: int) -> int:
    """The end of the lines under a lead-in such as "Return if you have:"."""
    bulleted = flags[first] & f.BULLET
    for token in range(first + 1, min(first + _LONGEST_SCOPE, len(flags))):
        flag = flags[token]
        if roles[token] & m.HEADING or (flag & f.PARAGRAPH and not flag & bulleted):
            return token
        if flag & f.LINE and (flag & f.BULLET != bulleted or (not bulleted and flag & f.DOT)):
            return token
        if flag & f.COLON and not bulleted:
            return token
    return min(first + _LONGEST_SCOPE, len(flags))


@njit(nogil=True)
def _person_end(roles: Longs, flags: Ints, first: int) -> int:
    """The end of what is said about a relative. An informant or an escort has nothing."""
    owns = found = False
    for token in range(first, min(first + _LONGEST_SCOPE, len(flags))):
        role, flag = roles[token], flags[token]
        if role & m.FURTHER:
            continue
        if flag & ENDS or role & (m.HEADING | m.TELLING | m.PATIENT) or role & m.REACH == m.PERSON:
            return token
        if role & m.SUBJECT and not role & m.PRONOUN:
            return token
        if flag & f.CLOSE and not owns and token == first:
            return token
        owns |= bool(role & (m.HAVING | m.WITH | m.HISTORICAL) or flag & (f.COLON | f.DASH | f.OPEN))
        if role & m.FINDING:
            if not owns and token - first > 1:
                return first
            owns = found = True
        elif not owns and (role & m.PREPOSITION or token - first > 8) and not found:
            if token - first > 8 or _governs_finding(roles, flags, token):
                return first
    return min(first + _LONGEST_SCOPE, len(flags))


@njit(nogil=True)
def scope_end(roles: Longs, flags: Ints, first: int, cue: int, terse: bool) -> int:
    """The token after the last one that the cue covers, from `first` on.

    terse: the cue stands in a list of diagnoses, where a comma starts the next one.
    """
    reach, negates = cue & m.REACH, cue & m.NEGATED
    if reach == m.PERSON:
        return _person_end(roles, flags, first)
    loose = reach == m.SENTENCE
    narrow = reach <= m.PHRASE or terse
    longest_item = 40 if loose else 6 if reach == m.PHRASE else 14
    item = first  # Where the list's current item starts.
    separator = first  # Where to stop, if that item turns out to be the subject of a new clause.
    items = depth = words = 0
    leading, found, or_seen = True, False, False
    token = first
    while token < min(first + _LONGEST_SCOPE, len(flags)):
        role, flag = roles[token], flags[token]
        if role & m.FURTHER:
            token += 1
            continue
        if role & m.HEADING or (reach == m.TERM and token > first):
            break
        if flag & f.COLON and not flag & f.NUMBER:
            if found or not (roles[token - 1] & m.CUE or token == first):
                break
            if flag & f.NEW_LINE:
                return _list_end(roles, flags, token)
            narrow, flag = reach == m.TERM, 0
        # A lead-in's list may be numbered in line, or parted by semicolons.
        if flag & ENDS and not (loose and flag & ENDS == f.SEMICOLON and not role & _NEW_CLAUSE):
            break
        if flag & (f.OPEN | f.CLOSE):
            depth += bool(flag & f.OPEN) - bool(flag & f.CLOSE)
        if depth < 0 or (flag & f.DASH and not leading and not loose):
            break
        if flag & f.PLUS and negates and not flags[token - 1] & f.NUMBER:
            break
        if flag & f.COMMA and token == first and not cue & (m.VERB | m.FINDING) and not loose:
            break
        # A cue of the same kind takes over, which keeps the work linear.
        if role & (m.MARKS | m.ACTS | m.ELSE_BACKWARD | m.REACH) == cue & 0x7BFF and not leading:
            break

        if flag & f.COMMA or role & (m.AND | m.OR):
            if token > item or flag & f.COMMA:
                separator, items, words = token, items + 1, 0
            item = token + 1 if role & (m.AND | m.OR) else token
            or_seen |= bool(role & m.OR)
            if role & m.OR:
                separator = first
            elif narrow and depth == 0 and (role & m.AND or not _or_follows(roles, flags, token, False)):
                break
            elif or_seen and role & m.AND and flag & f.COMMA and not loose:
                break

        if leading and role & (_NEW_CLAUSE | m.PREPOSITION) and not role & m.BACKWARD:
            # "Denies that he has", "likely due to".
            if role & m.CONTRAST and not cue & m.VERB:
                break
        elif loose:
            restarts = token == item and items > 0 and role & (m.SUBJECT | m.VERB)
            if role & (m.CONTRAST | m.CAUSE) and (items < 2 or token == item):
                break
            if restarts and not _or_follows(roles, flags, token + 1, False) and separator > first:
                break
        elif role & _NEW_CLAUSE and depth == 0:
            # In "no fever, cough persists" the last item belongs to the verb.
            if role & m.VERB and separator > first and not flag & f.COMMA and token > item:
                if negates or items < 2 or cue & m.HISTORICAL == 0 or not role & m.PRESENT:
                    return separator if negates or roles[separator] & m.AND else token
            break
        elif role & m.PRESENT and not negates and cue & (m.HISTORICAL | m.UNCERTAIN):
            break
        elif role & m.PREPOSITION:
            if token == item and items > 0 and not or_seen and (role & m.WITH or not negates):
                if role & m.WITH or cue & m.HISTORICAL:
                    break
            if cue & m.HISTORICAL:
                if role & m.WITH and reach == m.PHRASE:
                    break
            elif cue & m.HYPOTHETICAL and items >= 2:
                pass
            elif _governs_finding(roles, flags, token):
                if narrow or not _or_follows(roles, flags, token, True):
                    break
        elif negates and token == item and separator > first:
            measured = flag & f.NUMBER and token + 1 < len(flags) and flags[token + 1] & f.PLUS
            affirms = role & (m.AFFIRMING | m.UNCERTAIN | m.HISTORICAL) or measured
            if affirms and not _or_follows(roles, flags, token, False):
                break

        leading &= bool(role & (_NEW_CLAUSE | m.ADVERB | m.PREPOSITION))
        found |= bool(role & m.FINDING)
        words = 0 if role & m.FINDING and not narrow else words + 1
        if words > longest_item:
            break
        token += 1
    return token
