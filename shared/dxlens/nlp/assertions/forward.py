"""How far a cue reaches over the words that follow it."""

from dxlens.kernels.compiling import Ints, Longs, helper
from dxlens.nlp.assertions import cue_flags as m
from dxlens.nlp.assertions.roles import ENDS
from dxlens.nlp.tokenizer import flags as f

# In tokens. These bounds keep the work linear, whatever the text.
_LONGEST_SCOPE = 250
_LOOK_AHEAD = 40
_NEW_CLAUSE = m.CONTRAST | m.CAUSE | m.SUBJECT | m.VERB | m.OBSERVED | m.HEADING
_YIELDS_TO_PRESENT = m.HISTORICAL | m.RESOLVED | m.UNCERTAIN | m.FAMILY
_SAME_CUE = m.MARKS | m.ACTS | m.ELSE_BACKWARD | m.REACH


@helper
def _or_follows(roles: Longs, flags: Ints, token: int, needs_comma: bool) -> bool:
    """Whether the words from here are items of a list that "or" closes."""
    for ahead in range(token + 1, min(token + _LOOK_AHEAD, len(flags))):
        if flags[ahead] & (ENDS | f.COLON) or roles[ahead] & (_NEW_CLAUSE | m.NEGATED):
            break
        needs_comma &= not flags[ahead] & f.COMMA
        if roles[ahead] & m.OR and not needs_comma:
            return True
    return False


@helper
def _aside_end(roles: Longs, flags: Ints, token: int, limit: int) -> int:
    """Where a list goes on after a clause inside one of its items, or `token` if it does not:
    "bleeding, pain that does not improve, stroke"."""
    for ahead in range(token + 1, min(token + _LOOK_AHEAD, limit)):
        if flags[ahead] & (ENDS | f.COLON):
            break
        if flags[ahead] & f.COMMA:
            return ahead
    return token


@helper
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


@helper
def _lines_end(roles: Longs, flags: Ints, first: int, limit: int) -> int:
    """The end of the lines under a lead-in such as "Return if you have:"."""
    bulleted = flags[first] & f.BULLET
    for token in range(first + 1, limit):
        flag = flags[token]
        if roles[token] & m.HEADING or (flag & f.PARAGRAPH and not flag & bulleted):
            return token
        if flag & f.LINE and (flag & f.BULLET != bulleted or (not bulleted and flag & f.DOT)):
            return token
        if not bulleted and (flag & f.COLON or (flag & ENDS and roles[token] & _NEW_CLAUSE)):
            return token
    return limit


@helper
def _bracket_end(flags: Ints, first: int, limit: int) -> int:
    if first == limit or not flags[first] & f.OPEN:
        return first
    for token in range(first + 1, limit):
        if flags[token] & (f.CLOSE | ENDS):
            return token
    return limit


@helper
def person_end(roles: Longs, flags: Ints, first: int, limit: int) -> int:
    """The end of what is said about a relative. An informant or an escort has nothing."""
    owns = False
    for token in range(first, limit):
        role, flag = roles[token], flags[token]
        if role & m.FURTHER:
            continue
        if flag & ENDS or role & (m.HEADING | m.TELLING) or role & m.REACH == m.PERSON:
            return token
        if role & (m.SUBJECT | m.PRONOUN) == m.SUBJECT or (flag & f.CLOSE and token == first):
            return token
        if role & m.PRESENT and role & m.VERB:
            return token
        owns |= bool(role & (m.HAVING | m.WITH | m.HISTORICAL | m.UNCERTAIN))
        owns |= bool(flag & (f.COLON | f.DASH | f.OPEN))
        owns |= bool(role & m.FINDING) and token - first <= 2
        governs = role & m.PREPOSITION and _governs_finding(roles, flags, token)
        if not owns and (role & m.FINDING or governs or token - first > 12):
            return first
    return limit


@helper
def _preposition_ends(roles: Longs, flags: Ints, token: int, cue: int, items: int) -> bool:
    if roles[token] & m.WITH and flags[token] & f.COMMA:
        return True
    if cue & m.HISTORICAL:
        # "Surgery for appendicitis" is all past, but "s/p bypass with chest pain" is not.
        return bool(roles[token] & m.WITH) and cue & m.REACH == m.PHRASE
    if cue & m.HYPOTHETICAL and items >= 2:
        return False
    return _governs_finding(roles, flags, token) and not _or_follows(roles, flags, token, True)


@helper
def _item_affirms(roles: Longs, flags: Ints, token: int) -> bool:
    """Whether a negated list's next item breaks away: "no rales, mild edema"."""
    graded = flags[token] & f.NUMBER and token + 1 < len(flags) and flags[token + 1] & f.PLUS
    affirms = graded or roles[token] & (m.AFFIRMING | m.UNCERTAIN | m.HISTORICAL)
    return bool(affirms) and not _or_follows(roles, flags, token, False)


@helper
def _is_adjective(roles: Longs, flags: Ints, token: int) -> bool:
    """Whether a word such as "palpable" describes the next one, and so ends no clause."""
    if roles[token] & (m.OBSERVED | m.FURTHER) != m.OBSERVED or roles[token + 1] & (
        m.CUE | m.HEADING
    ):
        return False
    return not flags[token + 1] & (f.BREAK | ENDS)


@helper
def _punctuation_ends(flags: Ints, token: int, cue: int, leading: bool) -> bool:
    flag, loose = flags[token], cue & m.REACH == m.SENTENCE
    if flag & ENDS:
        # A list of risks may be parted by semicolons.
        return not (loose and cue & m.HYPOTHETICAL and flag & ENDS == f.SEMICOLON)
    if flag & f.MINUS_BEFORE or (
        cue & m.NEGATED and flag & f.PLUS and not flags[token - 1] & f.NUMBER
    ):
        return True
    if loose or flag & f.NUMBER:
        return False
    if leading:
        return bool(flag & f.COMMA) and not cue & m.VERB
    return bool(flag & f.DASH)


@helper
def scope_end(roles: Longs, flags: Ints, first: int, cue: int, terse: bool) -> int:
    """The token after the last one that the cue covers, from `first` on.

    terse: the cue stands in a list of diagnoses, where a comma starts the next one.
    """
    reach, negates = cue & m.REACH, cue & m.NEGATED
    limit = min(first + _LONGEST_SCOPE, len(flags))
    if reach == m.PERSON:
        return person_end(roles, flags, first, limit)
    if reach == m.BRACKET:
        return _bracket_end(flags, first, limit)
    loose = reach == m.SENTENCE
    narrow = terse or reach <= (m.PHRASE if negates else m.LIST)
    longest_item = _LOOK_AHEAD if loose else 7 if reach == m.PHRASE else 14
    # Where the list's current item starts, and the comma or "and" before it.
    item = separator = -1
    items = depth = words = resumes = 0
    found = bool(cue & m.FINDING)
    leading, closed = not found, False
    for token in range(first, limit):
        role, flag = 0 if _is_adjective(roles, flags, token) else roles[token], flags[token]
        if role & m.FURTHER or token < resumes:
            continue
        if role & m.HEADING or (reach == m.TERM and token > first) or words > longest_item:
            return token
        if flag & f.COLON and not (flag & f.NUMBER and flags[token - 1] & f.NUMBER):
            if found or not roles[token - 1] & m.CUE:
                return token
            if flag & f.NEW_LINE:
                return _lines_end(roles, flags, token, limit)
            narrow, flag = False, flag & ~(f.COMMA | f.BULLET)
        elif _punctuation_ends(flags, token, cue, token == first and not found):
            return token
        depth += bool(flag & f.OPEN) - bool(flag & f.CLOSE)
        # A cue of the same kind takes over.
        if depth < 0 or (role & _SAME_CUE == cue & _SAME_CUE and not depth):
            return token
        if role & m.PRESENT and role & m.FORWARD and cue & _YIELDS_TO_PRESENT and not leading:
            return token

        if flag & (f.COMMA | f.SEMICOLON) or role & (m.AND | m.OR):
            if role & m.AND:
                # ", and" after "or" starts a clause. Only a verb governs "as well as".
                apart = (closed and flag & f.COMMA) or (role & m.AFFIRMING and not cue & m.VERB)
                if (narrow and not depth) or (negates and apart):
                    return token
            elif (
                narrow
                and not depth
                and not role & m.OR
                and not _or_follows(roles, flags, token, False)
            ):
                return token
            closed = bool(role & m.OR)
            items, words = items + 1, 0
            item, separator = token + bool(role & (m.AND | m.OR)), -1 if role & m.OR else token

        listing = not narrow and (items >= 2 or 0 <= item < token)
        if cue & m.HYPOTHETICAL and listing and role & (m.PRONOUN | m.CAUSE):
            resumes = _aside_end(roles, flags, token, limit)
            if resumes > token:
                continue

        governed = leading or (closed and token == item and role & (m.VERB | m.OBSERVED))
        if governed and role & (_NEW_CLAUSE | m.PREPOSITION) and not role & m.PRESUPPOSES:
            # "Denies that he has", "likely due to", "has not seen or had".
            if role & m.CONTRAST and not cue & m.VERB:
                return token
        elif loose:
            if role & (m.CONTRAST | m.CAUSE) and (items < 2 or token == item):
                return token
            restarts = role & (m.SUBJECT | m.VERB) and token == item and separator >= 0
            if (
                restarts
                and not role & m.PRONOUN
                and not _or_follows(roles, flags, token + 1, False)
            ):
                return token
        elif role & _NEW_CLAUSE and not depth and not (role & m.CAUSE and cue & m.HISTORICAL):
            # In "no fever, cough persists" the last item belongs to the verb.
            owned = role & m.VERB and separator >= 0 and token > item
            return separator if owned and (negates or not role & m.PRESENT) and items < 3 else token
        elif role & m.PREPOSITION:
            if _preposition_ends(roles, flags, token, cue, items):
                return token
        elif negates and token == item and separator >= 0 and _item_affirms(roles, flags, token):
            return token

        leading &= bool(role & (_NEW_CLAUSE | m.ADVERB | m.PREPOSITION))
        found |= bool(role & m.FINDING)
        words = 0 if role & m.FINDING and not narrow else words + 1
    return limit
