"""Follows a relative into the next sentences, where only a pronoun names them."""

from dxlens.kernels.compiling import Bytes, Ints, Longs, helper
from dxlens.nlp.assertions import cue_flags as m
from dxlens.nlp.assertions.forward import person_end
from dxlens.nlp.assertions.roles import ENDS
from dxlens.nlp.tokenizer import flags as f

# In tokens. These bounds keep the work linear, whatever the text.
_LOOK_BACK = 12
_LONGEST_STORY = 80


@helper
def _patient_sex(roles: Longs, flags: Ints, relative: int) -> int:
    """As the sentence gives it before naming the relative: "her father", "she has a brother"."""
    for token in range(relative - 1, max(relative - _LOOK_BACK, 0) - 1, -1):
        if flags[token + 1] & ENDS or roles[token] & m.REACH == m.PERSON:
            break
        if roles[token] & m.SEX:
            return roles[token] & m.SEX
    return 0


@helper
def follow_relative(roles: Longs, flags: Ints, marks: Bytes, relative: int, end: int) -> None:
    """Mark what the sentences from `end` on say of the relative. A pronoun is the patient's,
    unless the sexes rule that out or it tells of a death."""
    cue, limit = roles[relative], min(end + _LONGEST_STORY, len(flags))
    patient = _patient_sex(roles, flags, relative)
    while end < limit and flags[end] & ENDS and not flags[end] & (f.PARAGRAPH | f.BULLET):
        pronoun = roles[end]
        if not (pronoun & m.SUBJECT and pronoun & cue & m.SEX):
            return
        if not (roles[end + 1] & m.FATE or (patient and not pronoun & patient)):
            return
        first, end = end + 1, person_end(roles, flags, end + 1, limit)
        for token in range(first, end):
            marks[token] |= cue & m.MARKS
