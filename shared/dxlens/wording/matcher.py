"""Finds a lexicon's phrases among a note's terms, in time linear in the note."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dxlens.text import flags as f
from dxlens.text.compiling import kernel, step
from dxlens.text.hashing import in_sieve, slot_of
from dxlens.wording.terms import Glossary, Role, Terms, extended, extended_bare, read_terms

MOST_TERMS = 32
_HARD = f.SENTENCE
# These part the items of a list, so only qualifiers, a site or the rest of a title may cross one.
_SOFT = (f.BREAK | f.SLASH | f.AMPERSAND | f.PLUS | f.ITEM) & ~_HARD
# A phrase's traits: it must be written in capitals; it is a title with punctuation of its own.
CAPITALS, PUNCTUATED = 1, 2
_SHORTEST_PUNCTUATED = 3


class Phrases(NamedTuple):
    """`rows[slot_of(keys, key)]` indexes `targets` and `traits`.

    sieve: a bit for each phrase's key and bare key. It fits the processor's cache.
    """

    keys: NDArray[np.int64]
    rows: NDArray[np.int32]
    targets: NDArray[np.int32]
    traits: NDArray[np.uint8]
    sieve: NDArray[np.int64]


@kernel
def find_phrases(
    hashes: NDArray[np.int64], flags: NDArray[np.int32], glossary: Glossary, phrases: Phrases
) -> NDArray[np.int32]:
    """Target, first token and token after the last, of phrases that do not overlap."""
    terms = read_terms(hashes, flags, glossary)
    spans = _sift(terms, flags, phrases.sieve)
    rows, lasts = _choose(terms, flags, spans, phrases)
    found = np.empty((len(rows), 3), np.int32)
    size = first = 0
    while first < len(rows):
        if lasts[first] >= 0:
            found[size, 0] = phrases.targets[rows[first]]
            found[size, 1], found[size, 2] = terms.firsts[first], terms.afters[lasts[first]]
            size += 1
            first = lasts[first]
        first += 1
    return found[:size]


@step
def _sift(terms: Terms, flags: NDArray[np.int32], sieve: NDArray[np.int64]) -> NDArray[np.uint32]:
    """For each term, bit n is set if the run from it to the nth term after may be a phrase.

    All runs grow a term at a time, with no branch: guessing wrong would cost more than the rest.
    """
    meanings, roles, firsts, afters = terms
    count = len(roles)
    joins = np.zeros(count + 1, np.bool_)
    starts, keys = np.empty(count, np.uint32), np.zeros(count, np.int64)
    growing = after = 0
    for term in range(count):
        role, mark = roles[term], flags[np.uint64(firsts[term])]
        joins[term] = (firsts[term] == after) & (mark & _HARD == 0)
        after = afters[term]
        starts[np.uint64(growing)] = term
        growing += (role != Role.FILLER) & (role != Role.LINK)
    spans = np.zeros(count, np.uint32)
    for grown in range(MOST_TERMS):
        runs, growing = growing, 0
        for run in range(runs):
            first = starts[run]
            last = np.uint64(first + grown)
            key = extended_bare(keys[run], meanings[last], roles[last])
            spans[first] |= (
                in_sieve(sieve, key) & (roles[last] != Role.FILLER) & (key != 0)
            ) << grown
            starts[np.uint64(growing)], keys[np.uint64(growing)] = first, key
            growing += joins[last + np.uint64(1)]
    return spans


@step
def _choose(
    terms: Terms, flags: NDArray[np.int32], spans: NDArray[np.uint32], phrases: Phrases
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """For each term, the row and the last term of the phrase to take there, or -1 for none.

    The choice has the greatest sum of squared lengths, so a phrase beats any that lie inside it.
    Between equals that overlap, the earlier one stays.
    """
    meanings, roles, firsts, afters = terms
    keys, rows_by_slot, _, traits, _ = phrases
    count = len(roles)
    best = np.zeros(count + 1, np.int32)
    rows, lasts = np.empty(count, np.int32), np.full(count, -1, np.int32)

    def leads_on(last: int) -> bool:
        """Whether a qualifier belongs to what follows, as in "anemia, chronic kidney disease"."""
        for term in range(last + 1, min(last + MOST_TERMS, count)):
            if firsts[term] != afters[term - 1] or flags[firsts[term]] & (_HARD | _SOFT | f.DOT):
                break
            if roles[term] <= Role.FILLER:
                # "Type 1" and "stage 3" are given up only to a phrase, "chronic" to any word.
                firm = afters[last] - firsts[last] > 1
                return roles[term] < Role.LINK and (
                    not firm or max(lasts[last], lasts[term]) > last
                )
        return False

    def length_if_sound(first: int, last: int, trait: int) -> int:
        length, written = 1, flags[firsts[first]]
        tail = site = 0  # The term after the last comma, and the same if words follow it.
        for term in range(first + 1, last + 1):
            length += roles[term] != Role.FILLER
            written |= flags[firsts[term]]
            tail = term if flags[firsts[term]] & _SOFT else tail
            if tail and roles[term] < Role.FILLER and not site:
                site = tail
        if tail and trait & PUNCTUATED and length >= _SHORTEST_PUNCTUATED:
            sound = site > 0 or not leads_on(last)
        elif site:
            # "Fracture, left femur" is one phrase if the site is a whole item and names nothing.
            ended = afters[last] == len(flags) or flags[afters[last]] & (_HARD | _SOFT) != 0
            sound = site == tail and roles[site] == Role.SIDE and ended
            sound = sound and best[site] == best[last + 1]
        else:
            sound = not (tail and leads_on(last))
        alone = length == 1 and roles[last] == Role.SHORTHAND
        return (
            length if sound and not alone and (not trait & CAPITALS or written & f.CAPITALS) else 0
        )

    for first in range(count - 1, -1, -1):
        best[first] = best[first + 1]
        whole = without_details = bare = 0
        last, span, opening = first - 1, spans[first], roles[first]
        while span:
            last, sifted, span = last + 1, span & 1, span >> 1
            role, meaning = roles[last], meanings[last]
            whole, bare = extended(whole, meaning, role), extended_bare(bare, meaning, role)
            without_details = extended(without_details, meaning * (role != Role.DETAIL), role)
            if not sifted:
                continue
            row = exact = rows_by_slot[slot_of(keys, whole)]
            if row < 0 and whole != bare and opening != Role.DETAIL and role != Role.DETAIL:
                row = rows_by_slot[slot_of(keys, without_details)]
                if row < 0 and opening != Role.SIDE and role != Role.SIDE:
                    row = rows_by_slot[slot_of(keys, bare)]
            if row < 0:
                continue
            length = length_if_sound(first, last, traits[row] & (CAPITALS if exact < 0 else -1))
            if length and length * length + best[last + 1] >= best[first]:
                best[first] = length * length + best[last + 1]
                rows[first], lasts[first] = row, last
    return rows, lasts
