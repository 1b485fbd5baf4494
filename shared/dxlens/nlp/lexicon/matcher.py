"""Finds a lexicon's phrases among a note's terms, in time linear in the note."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dxlens.kernels.compiling import Ints, Longs, Record, Rows, helper, kernel
from dxlens.kernels.hashing import in_sieve
from dxlens.kernels.lookup import Table, look_up
from dxlens.nlp.lexicon.coordination import site_after, site_before
from dxlens.nlp.lexicon.terms import Role, extended, extended_bare, read_terms
from dxlens.nlp.tokenizer import flags as f

MOST_TERMS = 32
# These part the items of a list, so only qualifiers, a site or the rest of a title may cross one.
_SEPARATORS = (f.BREAK | f.SLASH | f.AMPERSAND | f.PLUS | f.ITEM) & ~f.SENTENCE
# A phrase's traits: it must be written in capitals; it is a title with punctuation of its own.
CAPITALS, PUNCTUATED = 1, 2
_SHORTEST_PUNCTUATED = 3
# An entry holds the traits, then a bit that is always set, then the target.
_LISTED, _TARGET_SHIFT = 4, 3

# A phrase that a note holds: its target, its first token and the token after its last.
PHRASE = np.dtype([("target", np.int32), ("first", np.int32), ("after", np.int32)])


class Phrases(NamedTuple):
    """entries: by a phrase's key. sieve: of the phrases' keys and bare keys."""

    entries: Table
    sieve: Longs


def entries_of(targets: Ints, traits: NDArray[np.uint8]) -> Ints:
    return targets << _TARGET_SHIFT | _LISTED | traits


def find_phrases(hashes: Longs, flags: Ints, glossary: Table, phrases: Phrases) -> Rows:
    """A PHRASE for each match, in order. None overlap."""
    terms = read_terms(hashes, flags, glossary)
    _choose_phrases(terms, *phrases)
    found = np.empty(len(terms), PHRASE)
    return found[: _list_phrases(terms, phrases.entries, found)]


@kernel
def _choose_phrases(terms: Rows, entries: Table, sieve: Longs) -> None:
    """Give each term the phrase to take there, if any, working back from the end.

    The choice has the greatest sum of squared lengths, so a phrase beats any that lie inside it.
    Between equals that overlap, the earlier one stays.
    """
    for first in range(len(terms) - 2, -1, -1):
        opening = terms[first]
        opening.score = terms[first + 1].score
        if opening.role == Role.FILLER or opening.role == Role.LINK:
            continue
        whole = without_details = bare = sides = 0
        for last in range(first, first + MOST_TERMS):
            term = terms[last]
            if last > first and (not term.adjacent or term.flags & f.SENTENCE):
                break
            if term.role == Role.FILLER:
                continue
            sides += term.role == Role.SIDE
            whole = extended(whole, term.meaning, term.role)
            bare = extended_bare(bare, term.meaning, term.role)
            if term.role != Role.DETAIL:
                without_details = extended(without_details, term.meaning, term.role)
            if not (bare and in_sieve(sieve, bare)):
                continue
            entry = look_up(entries, whole)
            # Details and sides are skipped inside a phrase, and never at its ends.
            if not entry and opening.role != Role.DETAIL and term.role != Role.DETAIL:
                entry = look_up(entries, without_details)
                if not entry and opening.role != Role.SIDE and term.role != Role.SIDE:
                    entry = look_up(entries, bare)
                entry &= ~PUNCTUATED
            length = _length_if_sound(terms, first, last, entry) if entry else 0
            weight = max(length - sides, min(length, 1))
            score = weight * weight + terms[last + 1].score
            if length and score >= opening.score:
                opening.score, opening.entry, opening.phrase_last = score, entry, last


@helper
def _length_if_sound(terms: Rows, first: int, last: int, entry: int) -> int:
    """The number of terms that are no fillers, or 0 if punctuation or case rules the phrase out."""
    length, written = 1, terms[first].flags
    tail = site = 0  # The term after the last comma, and the same if words follow it.
    for at in range(first + 1, last + 1):
        term = terms[at]
        length += term.role != Role.FILLER
        written |= term.flags
        tail = at if term.flags & _SEPARATORS else tail
        if tail and term.role < Role.FILLER and not site:
            site = tail
    if entry & CAPITALS and not written & f.CAPITALS:
        return 0
    if length == 1 and terms[last].role == Role.SHORTHAND:
        return 0
    # A phrase of everyday words has a target below -1, and needs an item to itself.
    if entry >> _TARGET_SHIFT < -1 and not _is_whole_item(terms, first, last):
        return 0
    if not site:
        return 0 if tail and _qualifies_next(terms, last) else length
    if entry & PUNCTUATED and (length >= _SHORTEST_PUNCTUATED or _is_statement(terms, first, last)):
        return length
    # "Fracture, left femur" is one phrase if the site is a whole item and names nothing.
    whole_item = site == tail and terms[last].next_flags & (f.SENTENCE | _SEPARATORS) != 0
    names_nothing = terms[site].score == terms[last + 1].score
    return length if whole_item and names_nothing and terms[site].role == Role.SIDE else 0


@helper
def _is_whole_item(terms: Rows, first: int, last: int) -> bool:
    """Whether only sides and qualifiers stand between the phrase and the punctuation around it."""
    edges, after = f.BREAK | f.ITEM, terms[last].next_flags
    while not terms[first].flags & edges and terms[first].adjacent:
        if terms[first - 1].role < Role.FILLER:
            break
        first -= 1
    return terms[first].flags & edges != 0 and after & edges != 0 and not after & f.COLON


@helper
def _is_statement(terms: Rows, first: int, last: int) -> bool:
    opens = terms[first].flags & (f.STATEMENT | f.COLON) != 0
    return opens and terms[last].next_flags & f.STATEMENT != 0


@helper
def _qualifies_next(terms: Rows, last: int) -> bool:
    """Whether a qualifier belongs to what follows, as in "anemia, chronic kidney disease"."""
    qualifier = terms[last]
    for at in range(last + 1, last + MOST_TERMS):
        term = terms[at]
        if not term.adjacent or term.flags & (f.SENTENCE | _SEPARATORS | f.DOT):
            break
        if term.role <= Role.FILLER:
            # "Type 1" and "stage 3" are given up only to a phrase, "chronic" to any word.
            one_word = qualifier.after - qualifier.first == 1
            in_phrase = qualifier.phrase_last > last or term.entry != 0
            return term.role < Role.LINK and (one_word or in_phrase)
    return False


@helper
def _put(phrase: Record, entry: int, first: Record, last: Record) -> None:
    phrase.target, phrase.first, phrase.after = entry >> _TARGET_SHIFT, first.first, last.after


@kernel
def _list_phrases(terms: Rows, entries: Table, found: Rows) -> int:
    """List the chosen phrases, and beside each the sites that share its noun. Returns the count."""
    count = floor = first = 0
    size = len(terms) - 1
    while first < size and not terms[first].entry:
        first += 1
    while first < size:
        entry, last = terms[first].entry, terms[first].phrase_last
        following = last + 1
        while following < size and not terms[following].entry:
            following += 1
        shares = entry > 0 and first < last
        # The sites before the phrase are found from right to left, so they wait at the far end.
        start, end, waiting = first, last, 0
        while entry > 0 or not waiting:
            _put(found[size - waiting], entry, terms[start], terms[end])
            waiting, entry = waiting + 1, 0
            if shares:
                entry, start, end = site_before(terms, entries, (first, last), start, floor)
        for row in range(size - waiting + 1, size + 1):
            found[count] = found[row]
            count += 1
        floor = last + 1
        while shares:
            entry, start, end = site_after(terms, entries, (first, last), floor - 1, following)
            shares = entry > 0
            if shares:
                _put(found[count], entry, terms[start], terms[end])
                count, floor = count + 1, end + 1
        first = following
    return count
