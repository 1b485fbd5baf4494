"""The scope of a cue that looks forward, as in ConText (Harkema et al., 2009).

The scope takes one word after another, until punctuation, another cue, the end of a list or a new
clause stops it.
"""

import numpy as np

from dxlens.kernels.compiling import Record, Rows, helper
from dxlens.nlp.assertions import cue_flags as m
from dxlens.nlp.assertions.lookahead import (
    LOOK_AHEAD,
    NEW_CLAUSE,
    aside_end,
    governs_finding,
    lines_end,
    or_follows,
)
from dxlens.nlp.tokenizer import flags as f

_LONGEST_SCOPE = 250  # In tokens. It keeps the work linear, whatever the text.
_YIELDS_TO_PRESENT = m.HISTORICAL | m.RESOLVED | m.UNCERTAIN | m.FAMILY
_SAME_CUE = m.MARKS | m.ACTS | m.ELSE_BACKWARD | m.REACH

# What a scope has passed over so far.
SCOPE = np.dtype(
    [
        ("cue", np.int64),
        ("first", np.int64),
        ("item_start", np.int64),  # Of the list's current item, or -1 in the first.
        ("separator", np.int64),  # The comma or "and" before that item, or -1.
        ("separators", np.int64),
        ("brackets", np.int64),  # How many are open.
        ("words_left", np.int64),  # Until it gives up on finding anything in this item.
        ("item_words", np.int64),  # How many words an item may have.
        ("one_item", np.bool_),  # It covers one item, and alternatives joined by "or".
        ("after_or", np.bool_),
        ("has_finding", np.bool_),
        ("at_start", np.bool_),  # It holds only linking words: "denies that he has".
    ],
    align=True,
)


@helper
def limit_of(words: Rows, first: int) -> int:
    return min(first + _LONGEST_SCOPE, len(words) - 1)


@helper
def open_scope(scope: Record, first: int, cue: int, terse: bool) -> None:
    """terse: the cue stands in a list of diagnoses, where a comma starts the next one."""
    reach = cue & m.REACH
    scope.cue, scope.first = cue, first
    scope.item_start = scope.separator = -1
    scope.separators = scope.brackets = 0
    scope.item_words = LOOK_AHEAD if reach == m.SENTENCE else 7 if reach == m.PHRASE else 14
    scope.words_left = scope.item_words
    scope.one_item = terse or reach <= (m.PHRASE if cue & m.NEGATED else m.LIST)
    scope.has_finding = cue & m.FINDING != 0
    scope.at_start, scope.after_or = not scope.has_finding, False


@helper
def scope_end(words: Rows, scope: Record) -> int:
    """The token after the last one that an opened scope covers."""
    limit, resumes = limit_of(words, scope.first), 0
    for token in range(scope.first, limit):
        word, previous = words[token], words[token - 1]
        if word.role & m.CONTINUATION or token < resumes:
            continue
        role = 0 if _is_adjective(word, words[token + 1]) else word.role
        if _is_out_of_reach(scope, token, role) or _punctuation_ends(scope, token, word, previous):
            return token
        if _follows_label(word, previous) and word.flags & f.NEW_LINE:
            return lines_end(words, token, limit)
        flags = _pass_punctuation(scope, word, previous)
        if _cue_takes_over(scope, role) or _list_ends(words, scope, token, role, flags):
            return token
        _pass_separator(scope, token, role, flags)
        if _opens_aside(scope, token, role):
            resumes = aside_end(words, token, limit)
            if resumes > token:
                continue
        end = _clause_end(words, scope, token, role)
        if end >= 0:
            return end
        _pass_word(scope, role)
    return limit


@helper
def _is_adjective(word: Record, following: Record) -> bool:
    """Whether a word such as "palpable" describes the next one, and so ends no clause."""
    stands_alone = following.role & (m.CUE | m.HEADING) | following.flags & (f.BREAK | f.ITEM)
    return word.role & m.OBSERVED != 0 and not stands_alone


@helper
def _is_out_of_reach(scope: Record, token: int, role: int) -> bool:
    past_term = scope.cue & m.REACH == m.TERM and token > scope.first
    return role & m.HEADING != 0 or past_term or scope.words_left < 0


@helper
def _follows_label(word: Record, previous: Record) -> bool:
    """Whether a colon stands between them, other than that of "10:30"."""
    return word.flags & f.COLON != 0 and not word.flags & previous.flags & f.NUMBER


@helper
def _punctuation_ends(scope: Record, token: int, word: Record, previous: Record) -> bool:
    flags, cue = word.flags, scope.cue
    whole_sentence = cue & m.REACH == m.SENTENCE
    if _follows_label(word, previous):
        # "Denies the following:" goes on, and "no fever Lungs:" does not.
        return scope.has_finding or not previous.role & m.CUE
    if flags & f.STATEMENT:
        # A list of risks may be parted by semicolons.
        return not (whole_sentence and cue & m.HYPOTHETICAL and flags & f.STATEMENT == f.SEMICOLON)
    if flags & f.MINUS_BEFORE:
        return True
    if cue & m.NEGATED and flags & f.PLUS and not previous.flags & f.NUMBER:
        return True
    if whole_sentence or flags & f.NUMBER:
        return False
    if token == scope.first and not scope.has_finding:
        return flags & f.COMMA != 0 and not cue & m.VERB
    return flags & f.DASH != 0


@helper
def _pass_punctuation(scope: Record, word: Record, previous: Record) -> int:
    """Returns the word's flags. A colon opens a list, so a comma beside it parts no items."""
    scope.brackets += (word.flags & f.OPEN != 0) - (word.flags & f.CLOSE != 0)
    if not _follows_label(word, previous):
        return word.flags
    scope.one_item = False
    return word.flags & ~f.COMMA


@helper
def _cue_takes_over(scope: Record, role: int) -> bool:
    """A cue of the same kind does, and "now" does after history, doubt or a relative."""
    if role & _SAME_CUE == scope.cue & _SAME_CUE and not scope.brackets:
        return True
    if scope.cue & m.FAMILY and role & m.PATIENT and role & m.FINDING:
        return True
    says_present = role & (m.PRESENT | m.FORWARD) == m.PRESENT | m.FORWARD
    return says_present and scope.cue & _YIELDS_TO_PRESENT != 0 and not scope.at_start


@helper
def _list_ends(words: Rows, scope: Record, token: int, role: int, flags: int) -> bool:
    if scope.brackets < 0:
        return True
    one_item = scope.one_item and not scope.brackets
    if role & m.AND:
        # ", and" after "or" starts a clause. Only a verb governs "as well as".
        new_clause = scope.after_or and flags & f.COMMA != 0
        ungoverned = role & m.AFFIRMING != 0 and not scope.cue & m.VERB
        return one_item or (scope.cue & m.NEGATED != 0 and (new_clause or ungoverned))
    if one_item and flags & (f.COMMA | f.SEMICOLON) and not role & m.OR:
        return not or_follows(words, token, False)
    return False


@helper
def _pass_separator(scope: Record, token: int, role: int, flags: int) -> None:
    if flags & (f.COMMA | f.SEMICOLON) or role & (m.AND | m.OR):
        scope.after_or = role & m.OR != 0
        scope.separators += 1
        scope.words_left = scope.item_words
        scope.item_start = token + (role & (m.AND | m.OR) != 0)
        scope.separator = -1 if role & m.OR else token


@helper
def _opens_aside(scope: Record, token: int, role: int) -> bool:
    """Whether a clause starts inside a list of risks: "bleeding, pain that does not improve"."""
    if scope.one_item or not (scope.cue & m.HYPOTHETICAL and role & (m.PRONOUN | m.CAUSE)):
        return False
    return scope.separators >= 2 or 0 <= scope.item_start < token


@helper
def _clause_end(words: Rows, scope: Record, token: int, role: int) -> int:
    """Where the scope ends if this word starts a clause or leaves the list, or else -1."""
    cue, opens_item = scope.cue, token == scope.item_start
    linking = scope.at_start or (
        scope.after_or and opens_item and role & (m.VERB | m.OBSERVED) != 0
    )
    if linking and role & (NEW_CLAUSE | m.PREPOSITION) and not role & m.PRESUPPOSES:
        # "Denies that he has", "likely due to", "has not seen or had".
        ends = role & m.CONTRAST != 0 and not cue & m.VERB
    elif cue & m.REACH == m.SENTENCE:
        ends = _sentence_turns(words, scope, token, role)
    elif role & NEW_CLAUSE and not scope.brackets and not (role & m.CAUSE and cue & m.HISTORICAL):
        # In "risks of bleeding and stroke were discussed", the whole list is the subject.
        whole_list = cue & m.HYPOTHETICAL != 0 and words[token + 1].role & m.PLANNING != 0
        is_subject = not whole_list and _last_item_is_subject(scope, token, role)
        return scope.separator if is_subject else token
    elif role & m.PREPOSITION:
        ends = _preposition_ends(words, scope, token)
    else:
        after_comma = opens_item and scope.separator >= 0
        ends = cue & m.NEGATED != 0 and after_comma and _item_affirms(words, token)
    return token if ends else -1


@helper
def _sentence_turns(words: Rows, scope: Record, token: int, role: int) -> bool:
    """A cue that covers a sentence stops only at a contrast, a cause or a second main clause."""
    opens_item = token == scope.item_start
    if role & (m.CONTRAST | m.CAUSE) and (scope.separators < 2 or opens_item):
        return True
    if not (opens_item and scope.separator >= 0 and role & (m.SUBJECT | m.VERB)):
        return False
    return not role & m.PRONOUN and not or_follows(words, token + 1, False)


@helper
def _last_item_is_subject(scope: Record, token: int, role: int) -> bool:
    """In "no fever, cough persists", the last item belongs to the verb."""
    if not role & m.VERB or scope.separator < 0 or token <= scope.item_start:
        return False
    return scope.separators < 3 and (scope.cue & m.NEGATED != 0 or not role & m.PRESENT)


@helper
def _preposition_ends(words: Rows, scope: Record, token: int) -> bool:
    word, cue = words[token], scope.cue
    if word.role & m.WITH and word.flags & f.COMMA:
        return True
    if cue & m.HISTORICAL:
        # "Surgery for appendicitis" is all past, but "s/p bypass with chest pain" is not.
        return word.role & m.WITH != 0 and cue & m.REACH == m.PHRASE
    if cue & m.HYPOTHETICAL and scope.separators >= 2:
        return False
    return governs_finding(words, token) and not or_follows(words, token, True)


@helper
def _item_affirms(words: Rows, token: int) -> bool:
    """Whether a negated list's next item breaks away: "no rales, mild edema"."""
    graded = words[token].flags & f.NUMBER and words[token + 1].flags & f.PLUS
    if graded or words[token].role & (m.AFFIRMING | m.UNCERTAIN | m.HISTORICAL):
        return not or_follows(words, token, False)
    return False


@helper
def _pass_word(scope: Record, role: int) -> None:
    scope.at_start &= role & (NEW_CLAUSE | m.ADVERB | m.PREPOSITION) != 0
    scope.has_finding |= role & m.FINDING != 0
    renews = role & m.FINDING and not scope.one_item
    scope.words_left = scope.item_words if renews else scope.words_left - 1
