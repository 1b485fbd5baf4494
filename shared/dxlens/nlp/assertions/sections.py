"""Finds the headings, and what each implies for the words under it."""

from dxlens.kernels.compiling import Record, Rows, helper, kernel
from dxlens.kernels.hashing import joined
from dxlens.kernels.lookup import Table, look_up
from dxlens.nlp.assertions import cue_flags as m
from dxlens.nlp.reading import Section
from dxlens.nlp.tokenizer import flags as f
from dxlens.nlp.tokenizer.spelling import pack

_FIRST_ITEM = joined(pack("1"), 0)
_LONGEST_HEADING = 8
_LONGEST_HYPOTHETICAL = 80
_PROSE = m.SUBJECT | m.VERB | m.OBSERVED | m.CONTRAST
_OPENS = f.STATEMENT | f.COLON | f.NEW_LINE | f.COMMA
_UNKNOWN, _LAST = m.CUE, m.HEADING  # Entries for a heading that is not listed, and for the end.
_ITEMISED = 1 << Section.FINDINGS | 1 << Section.SYSTEMS | 1 << Section.RESULTS
_SUMMARY, _PLAN = int(Section.SUMMARY), int(Section.PLAN)
_PROBLEMS = 1 << Section.SUMMARY | 1 << Section.PLAN
_SET_ASIDE = m.FAMILY | m.HYPOTHETICAL | m.NEGATED | m.UNCERTAIN


@helper
def _longest_listed(words: Rows, first: int, limit: int, headings: Table) -> tuple[int, int]:
    """The entry of the longest listed heading from `first`, or 0; and its end."""
    found, end, value = 0, first, words[first].hash
    for token in range(first + 1, limit + 1):
        entry = look_up(headings, value)
        if entry & m.CUE:
            found, end = entry, token
        if not entry & m.LONGER or token == limit:
            break
        value = joined(value, words[token].hash)
    return found, end


@helper
def _is_letter_heading(words: Rows, letter: int, entry: int) -> bool:
    """The "P:" of a plan is one. That of a pulse is not, nor is the "A:" after a question."""
    opening, following = words[letter].flags, words[letter + 1].flags
    if not (opening & f.CAPITALISED and opening & f.STATEMENT and following & f.COLON):
        return False
    if opening & f.QUESTION:
        return False
    is_plan = entry >> m.SECTION_SHIFT & 0xFF == _PLAN
    return not (is_plan and following & f.NUMBER and words[letter + 1].hash != _FIRST_ITEM)


@helper
def _heading(words: Rows, end: int, headings: Table) -> tuple[int, int]:
    """The entry and the first token of the heading that ends before `end`. The entry is 0 if
    these words are no heading."""
    first, seen, capitals = end - 1, words[end - 1].role, words[end - 1].flags & f.CAPITALS
    while first and end - first < _LONGEST_HEADING and not words[first].flags & _OPENS:
        first -= 1
        seen |= words[first].role
        capitals &= words[first].flags
    opening, labelled = words[first].flags, words[end].flags & f.COLON
    # Capitals and a colon make a label even of "IMPRESSION AT THIS TIME".
    prose = seen & (m.VERB if capitals and labelled else _PROSE)
    clean = opening & _OPENS and not prose and not words[first].role & m.NEGATED
    if not labelled:
        # Without a colon, a heading must fill its line, and be no item of a list.
        item = opening & (f.BULLET | f.PARAGRAPH) == f.BULLET and first and not capitals
        stands_out = opening & (f.STATEMENT | f.COLON) and opening & f.CAPITALISED
        wraps = (
            words[end].flags & (f.NEW_LINE | f.ITEM) == f.NEW_LINE
            and first
            and not opening & f.NEW_LINE
        )
        if (
            item
            or wraps
            or not clean
            or not stands_out
            or (words[end].flags & f.DOT and not capitals)
        ):
            return 0, end
    best = start = size = 0
    for token in range(first, end):
        entry, stop = _longest_listed(words, token, end, headings)
        if stop - token <= size:
            continue
        if entry & m.LETTER:
            fits = token == first and stop == end and _is_letter_heading(words, token, entry)
        elif token == first and stop == end and opening & _OPENS:
            fits = bool(labelled or not entry & m.SUBHEADING)
        elif not labelled:
            fits = capitals and stop == end and not seen & m.FINDING and not entry & m.SUBHEADING
        elif clean and not seen & m.FINDING:
            fits = True
        else:
            # A heading that runs on from the sentence before it.
            fits = (
                stop == end
                and words[token].flags & f.CAPITALISED
                and not words[token].role & m.CONTINUATION
            )
            fits = fits and not (token and words[token - 1].role & m.NEGATED)
        if fits:
            best, size = entry, stop - token
            start = first if clean and not seen & m.FINDING else token
    if best:
        return best, start
    alone = opening & f.PARAGRAPH or opening & words[end].flags & f.NEW_LINE
    plain = labelled and clean and not seen & (m.FINDING | m.ACTS | m.EXAMPLES)
    return (_UNKNOWN if plain and opening & f.CAPITALISED and (alone or capitals) else 0), first


@helper
def _imply(words: Rows, first: int, end: int, mark: int) -> int:
    """Give a section's words its mark. Returns where the section ends: a blank line ends it,
    and a sentence about the patient steps out of one that sets its words aside."""
    sentence, relatives, about_patient = first, False, False
    for token in range(first, end):
        flags, role = words[token].flags, words[token].role
        if token > first and flags & f.STATEMENT:
            # "Allergies: none." leaves nothing for the section to hold.
            empty = sentence == first and words[token - 1].role & m.NOTHING and not flags & f.BULLET
            long = mark & m.HYPOTHETICAL and token - first > _LONGEST_HYPOTHETICAL
            if empty or long or flags & (f.PARAGRAPH | f.BULLET) == f.PARAGRAPH:
                return token
            sentence, about_patient = token, False
        relatives |= role & m.REACH == m.PERSON or bool(role & m.FAMILY)
        if role & m.SUBJECT and not role & m.PRONOUN and mark & _SET_ASIDE and sentence > first:
            about_patient |= token - sentence < 3 and bool(role & m.PATIENT or not relatives)
        # In "she says that it is common", the patient is only the informant.
        about_patient &= not (
            role & m.FAMILY or (mark & m.FAMILY and role & m.TELLING and relatives)
        )
        words[token].implied |= 0 if about_patient else mark
    return end


@helper
def _may_end_heading(previous: Record, word: Record) -> bool:
    if word.flags & (f.COLON | f.NEW_LINE):
        return True
    # An export that lost its line breaks leaves a comma: "ALLERGIES,1. Penicillin".
    parted = word.flags & (f.COMMA | f.SPACE) == f.COMMA or word.flags & f.DASH != 0
    return parted and previous.flags & f.CAPITALS != 0


@helper
def _labels_detail(first: Record, entry: int, section: int) -> bool:
    """Whether it labels a bullet under a problem, as "- Treatment:" does, and so ends nothing."""
    bulleted = first.flags & (f.BULLET | f.CAPITALS | f.NUMBER) == f.BULLET
    diagnoses = entry >> m.SECTION_SHIFT & 0xFF == _SUMMARY
    return bulleted and _PROBLEMS >> section & 1 != 0 and not diagnoses and not entry & m.MARKS


@kernel
def find_sections(words: Rows, headings: Table) -> None:
    """Give headings their role, and each token its section and the mark that this implies. The
    mark RESOLVED here means that the section tells of this stay."""
    count = len(words) - 1
    current = opened = 0
    for end in range(1, count + 1):
        entry, first = _LAST, count
        if end < count:
            if not _may_end_heading(words[end - 1], words[end]):
                continue
            entry, first = _heading(words, end, headings)
        # The first label under a heading is an item of it: "ALLERGIES: CODEINE: nausea".
        if not entry or (entry == _UNKNOWN and first == opened and current):
            continue
        section = current >> m.SECTION_SHIFT & 0xFF
        if end < count and _labels_detail(words[first], entry, section):
            continue
        for token in range(first, end):
            # A heading that is also a finding, as "Allergies" is, asserts nothing.
            words[token].implied = m.HYPOTHETICAL if words[token].role & m.FINDING else 0
            words[token].role = m.HEADING
        minor = entry == _UNKNOWN and not words[first].flags & f.PARAGRAPH
        if minor and (_ITEMISED >> section & 1 or current & m.STAY):
            continue
        if entry & m.SUBHEADING and current and not current & _SET_ASIDE:
            continue
        closed = first
        if current & m.MARKS:
            closed = _imply(words, opened, first, current & m.MARKS)
        for token in range(opened, closed):
            words[token].section = section
            words[token].implied |= m.RESOLVED if current & m.STAY else 0
        current, opened = entry & ~(m.CUE | m.HEADING | m.LONGER | m.HYPHENATED), end
