"""What a note says of a relative: in one sentence, and in the next ones through a pronoun."""

from dxlens.kernels.compiling import Rows, helper
from dxlens.nlp.assertions import cue_flags as m
from dxlens.nlp.assertions.lookahead import governs_finding
from dxlens.nlp.assertions.words import mark
from dxlens.nlp.tokenizer import flags as f

# In tokens. These bounds keep the work linear, whatever the text.
_LOOK_BACK = 12
_LONGEST_STORY = 80


@helper
def _person_end(words: Rows, first: int, limit: int) -> int:
    """The end of what is said about a relative. An informant or an escort has nothing."""
    is_ill = False
    for token in range(first, limit):
        role, flags = words[token].role, words[token].flags
        if role & m.CONTINUATION:
            continue
        if flags & f.STATEMENT or role & (m.HEADING | m.TELLING) or role & m.REACH == m.PERSON:
            return token
        if role & (m.SUBJECT | m.PRONOUN) == m.SUBJECT or (flags & f.CLOSE and token == first):
            return token
        if role & m.PRESENT and role & m.VERB:
            return token
        is_ill |= bool(role & (m.HAVING | m.WITH | m.HISTORICAL | m.UNCERTAIN))
        is_ill |= bool(flags & (f.COLON | f.DASH | f.OPEN))
        is_ill |= bool(role & m.FINDING) and token - first <= 2
        governs = role & m.PREPOSITION and governs_finding(words, token)
        if not is_ill and (role & m.FINDING or governs or token - first > 12):
            return first
    return limit


@helper
def _patient_sex(words: Rows, relative: int) -> int:
    """As the sentence gives it before naming the relative: "her father", "she has a brother"."""
    for token in range(relative - 1, max(relative - _LOOK_BACK, 0) - 1, -1):
        if words[token + 1].flags & f.STATEMENT or words[token].role & m.REACH == m.PERSON:
            break
        if words[token].role & m.SEX:
            return words[token].role & m.SEX
    return 0


@helper
def mark_person(words: Rows, relative: int, first: int, limit: int, cue: int) -> None:
    """Mark what is said of a relative from `first` on. A pronoun that opens the next sentence is
    the patient's, unless the sexes rule that out or it tells of a death."""
    patient = _patient_sex(words, relative)
    end = _person_end(words, first, limit)
    mark(words, first, end, cue)
    limit = min(end + _LONGEST_STORY, len(words) - 1)
    while end < limit:
        flags, pronoun = words[end].flags, words[end].role
        if not flags & f.STATEMENT or flags & (f.PARAGRAPH | f.BULLET):
            return
        if not (pronoun & m.SUBJECT and pronoun & cue & m.SEX):
            return
        if not (words[end + 1].role & m.DEATH or (patient and not pronoun & patient)):
            return
        first, end = end + 1, _person_end(words, end + 1, limit)
        mark(words, first, end, cue)
