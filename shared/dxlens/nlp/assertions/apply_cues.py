"""Applies each cue and each sign to the words in its scope."""

from dxlens.kernels.compiling import Rows, helper, kernel
from dxlens.nlp.assertions import cue_flags as m
from dxlens.nlp.assertions.backward import antecedent, scope_before
from dxlens.nlp.assertions.forward import limit_of, open_scope, scope_end
from dxlens.nlp.assertions.lookahead import bracket_end
from dxlens.nlp.assertions.relatives import mark_person
from dxlens.nlp.assertions.words import mark, phrase_end, phrase_start
from dxlens.nlp.reading import Section
from dxlens.nlp.tokenizer import flags as f

_LISTS = 1 << Section.SUMMARY | 1 << Section.COMPLAINT | 1 << Section.BACKGROUND
_STORIES = 1 << Section.NARRATIVE | 1 << Section.COURSE
_RESULTS = int(Section.RESULTS)
_SIGNS = f.MINUS_BEFORE | f.MINUS_AFTER | f.QUESTION_BEFORE | f.QUESTION_AFTER
_LEADS_IN = f.COLON | f.DASH | f.OPEN | f.QUESTION
_NO_OBJECT = m.CONTRAST | m.AND | m.OR | m.VERB | m.PREPOSITION | m.ADVERB | m.CAUSE | m.SUBJECT
_LOOK_BACK = 30


@kernel
def apply_cues(words: Rows, cues: Rows, scopes: Rows) -> None:
    """scopes: one SCOPE to work in."""
    scope = scopes[0]
    for token in range(len(words)):
        if words[token].flags & _SIGNS:
            _apply_sign_after(words, token)
            if words[token].flags & (f.MINUS_BEFORE | f.QUESTION_BEFORE):
                open_scope(scope, phrase_end(words, token), _sign_as_cue(words[token].flags), False)
                mark(words, token, scope_end(words, scope), scope.cue)
    warning = -1  # Where the last list of risks started.
    for row in range(len(cues)):
        first, end, cue = cues[row].first, cues[row].end, cues[row].role
        if words[first].role & m.HEADING:
            continue
        if cue & (m.FORWARD | m.MARKS) != m.FORWARD:
            if cue & m.HOLDS_FINDING and not cue & m.PRESENT:
                denies = cue & (m.NEGATED | m.NOTHING)
                mark(words, first, end, m.NEGATED if denies else m.HYPOTHETICAL)
            if cue & m.EXAMPLES and _resumes_warning(words, warning, first):
                cue = m.HYPOTHETICAL | m.FORWARD | m.SENTENCE
            cue = _directed(words, first, end, cue)
            if cue & m.BACKWARD:
                cue = _apply_backward(words, first, end, cue)
        if not cue & m.FORWARD:
            continue
        reach = cue & m.REACH
        if reach == m.PERSON:
            mark_person(words, first, end, limit_of(words, end), cue)
        elif reach == m.BRACKET:
            _mark_ahead(words, end, bracket_end(words, end, limit_of(words, end)), cue)
        elif cue & m.MARKS or _STORIES >> words[first].section & 1:
            open_scope(scope, end, cue, _is_terse(words, first, cue))
            _mark_ahead(words, end, scope_end(words, scope), cue)
            if cue & m.HYPOTHETICAL and reach >= m.LIST:
                warning = end


@helper
def _sign_as_cue(flags: int) -> int:
    """The cue that "(-)", "-" or "?" before a word amounts to."""
    if flags & f.MINUS_BEFORE:
        return m.NEGATED | m.FORWARD | m.FINDING | (m.CLAUSE if flags & f.CLOSE else m.PHRASE)
    return m.UNCERTAIN | m.FORWARD | m.FINDING | m.PHRASE


@helper
def _apply_sign_after(words: Rows, token: int) -> None:
    flags = words[token].flags
    doubts = flags & f.QUESTION_AFTER and not words[token + 1].role & m.PRESENT
    if flags & f.MINUS_AFTER or doubts:
        cue = m.NEGATED if flags & f.MINUS_AFTER else m.UNCERTAIN
        mark(words, phrase_start(words, token), token + 1, cue)


@helper
def _directed(words: Rows, first: int, end: int, cue: int) -> int:
    """The cue, turned around if it looks forward but is here said of what stands before it."""
    may_turn = cue & (m.ACTS | m.FINDING | m.PRESENT) == m.FORWARD
    if not (may_turn and _points_back(words, first, end, cue)):
        return cue
    reach = m.CLAUSE if cue & m.REACH >= m.LIST else m.PHRASE
    return cue & ~(m.REACH | m.FORWARD) | m.BACKWARD | reach


@helper
def _apply_backward(words: Rows, first: int, end: int, cue: int) -> int:
    """Mark the words before the cue. Returns the cue, turned forward if there were none for it."""
    start, stop = scope_before(words, first, cue)
    finding_follows = words[end].role & m.FINDING and not words[end].flags & (f.BREAK | f.ITEM)
    if cue & m.REACH == m.TERM and words[first].flags & f.BREAK and finding_follows:
        start = stop
    # "Ten years ago he had..." dates the rest of its sentence.
    dates = cue & m.HISTORICAL and words[end].role & m.SUBJECT
    if cue & m.ELSE_FORWARD and (
        start == stop or (dates and not words[first - 1].role & m.FINDING)
    ):
        if cue & m.REACH != m.TERM or finding_follows:
            cue |= m.FORWARD
        cue = cue & ~m.REACH | (m.SENTENCE if cue & (m.HISTORICAL | m.FAMILY) else m.PHRASE)
    elif start == stop:
        start, stop = antecedent(words, first, cue)
    for token in range(start, stop):
        words[token].marks &= ~m.HISTORICAL if cue & m.PRESENT else m.MARKS
        words[token].marks |= cue & m.MARKS
    return cue


@helper
def _mark_ahead(words: Rows, first: int, end: int, cue: int) -> None:
    """In "if her asthma worsens" and "does not help his gout", the illness is taken as known."""
    doubts = cue & m.UNCERTAIN and cue & m.REACH == m.SENTENCE
    spares = cue & m.HYPOTHETICAL or doubts or (cue & m.NEGATED and cue & m.REACH == m.PHRASE)
    spared = False
    for token in range(first, end):
        word = words[token]
        if not word.role & m.CONTINUATION:
            spared = bool(
                spares and word.role & m.FINDING and words[token - 1].role & m.PRESUPPOSES
            )
        if not cue & m.MARKS:  # "The scan showed".
            word.section = _RESULTS
        elif not spared:
            word.marks |= cue & m.MARKS


@helper
def _stands_last(words: Rows, first: int, end: int) -> bool:
    """Whether nothing follows the cue in its phrase, or only the next label of a form."""
    if words[end].role & m.HEADING:
        return True
    if words[first].flags & words[end].flags & f.DASH and not words[end].flags & f.HYPHEN:
        return True  # It has a table's cell to itself.
    if words[end].flags & (f.STATEMENT | f.COMMA | f.CLOSE | f.COLON):
        return not words[end].flags & f.COLON
    after = phrase_end(words, end)
    return bool(words[after].flags & f.COLON) and not words[end].role & m.CUE


@helper
def _points_back(words: Rows, first: int, end: int, cue: int) -> bool:
    """Whether a cue that looks forward is here said of what stands before it."""
    if _stands_last(words, first, end):
        # "Fever: no" and "diabetes (mother)".
        return bool(words[first].flags & _LEADS_IN or cue & m.ELSE_BACKWARD)
    following = words[end].role
    if not cue & m.ELSE_BACKWARD or words[end].flags & f.COLON:
        return False
    if words[end].flags & (f.OPEN | f.DASH):
        return True
    if following & (m.FINDING | m.AFFIRMING) or (
        cue & m.UNCERTAIN and following & (m.CAUSE | m.VERB)
    ):
        return False
    if following & _NO_OBJECT:
        return True
    follows_finding = (
        first > 0 and words[first - 1].role & m.FINDING and not words[first].flags & f.BREAK
    )
    return bool(follows_finding) and not cue & m.UNCERTAIN


@helper
def _is_terse(words: Rows, first: int, cue: int) -> bool:
    """Whether a denial qualifies one diagnosis of a list: "CAD without angina, asthma, gout"."""
    section = words[first].section
    listing = _LISTS >> section & 1 or (cue & m.REACH == m.LIST and not section)
    if (
        not (listing and cue & m.NEGATED and first)
        or words[first].flags & f.STATEMENT
        or cue & m.VERB
    ):
        return False
    return bool(words[first - 1].role & m.FINDING) and not words[first - 1].marks & m.NEGATED


@helper
def _resumes_warning(words: Rows, warning: int, first: int) -> bool:
    """Whether "including" lists the risks that were named at `warning`."""
    if warning < 0 or first - warning > _LOOK_BACK:
        return False
    sentences = 0
    for token in range(warning, first + 1):
        sentences += bool(words[token].flags & f.STATEMENT)
        if words[token].role & (m.HEADING | m.CAUSE) or (
            sentences and not words[token].role & m.CUE
        ):
            return False
    return sentences <= 1
