"""What a forward scope needs to know of the words ahead of it."""

from dxlens.kernels.compiling import Rows, helper
from dxlens.nlp.assertions import cue_flags as m
from dxlens.nlp.tokenizer import flags as f

LOOK_AHEAD = 40  # In tokens. It keeps the work linear, whatever the text.
_SHORT_ITEM = 5
NEW_CLAUSE = m.CONTRAST | m.CAUSE | m.SUBJECT | m.VERB | m.OBSERVED | m.HEADING


@helper
def or_follows(words: Rows, token: int, needs_comma: bool) -> bool:
    """Whether the words from here are items of a list that "or" closes."""
    for ahead in range(token + 1, token + LOOK_AHEAD):
        if words[ahead].flags & (f.STATEMENT | f.COLON) or words[ahead].role & (
            NEW_CLAUSE | m.NEGATED
        ):
            break
        needs_comma &= not words[ahead].flags & f.COMMA
        if words[ahead].role & m.OR and not needs_comma:
            return True
    return False


@helper
def aside_end(words: Rows, token: int, limit: int) -> int:
    """Where a list goes on after a clause inside one of its items, or `token` if it does not:
    "bleeding, pain that does not improve, stroke"."""
    for ahead in range(token + 1, min(token + LOOK_AHEAD, limit)):
        if words[ahead].flags & (f.STATEMENT | f.COLON):
            break
        if words[ahead].flags & f.COMMA:
            return ahead
    return token


@helper
def governs_finding(words: Rows, token: int) -> bool:
    """Whether a preposition has a finding for its object: "no medication for her asthma"."""
    for ahead in range(token + 1, token + 6):
        role = words[ahead].role
        if words[ahead].flags & (f.BREAK | f.ITEM):
            break
        if role & m.FINDING:
            return True
        if role and not role & (m.AFFIRMING | m.PREPOSITION):
            break
    return False


@helper
def lines_end(words: Rows, first: int, limit: int) -> int:
    """The end of the lines under a lead-in such as "Return if you have:"."""
    bulleted = words[first].flags & f.BULLET
    # A blank line ends a list, unless one stands before every item.
    ending = ~words[first].flags & f.PARAGRAPH
    # So does a full stop, unless the first line is a short item that has one.
    stop = 0 if bulleted else f.DOT
    for token in range(first + 1, limit):
        flags = words[token].flags
        if words[token].role & m.HEADING or (flags & ending and not flags & bulleted):
            return token
        if flags & f.DOT and token - first <= _SHORT_ITEM and words[first].flags & f.CAPITALISED:
            stop = 0
        if flags & f.LINE and (flags & f.BULLET != bulleted or flags & stop):
            return token
        if flags & f.PARAGRAPH and flags & f.DOT and not bulleted:
            return token
        if not bulleted and (
            flags & f.COLON or (flags & f.STATEMENT and words[token].role & NEW_CLAUSE)
        ):
            return token
    return limit


@helper
def bracket_end(words: Rows, first: int, limit: int) -> int:
    """The end of a bracket that opens here: "penicillin allergy (rash)"."""
    if first == limit or not words[first].flags & f.OPEN:
        return first
    for token in range(first + 1, limit):
        if words[token].flags & (f.CLOSE | f.STATEMENT):
            return token
    return limit
