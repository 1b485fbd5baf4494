"""Finds a lexicon's phrases among a note's terms, in time linear in the note."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dxlens.kernels.compiling import Ints, Longs, helper, kernel, step
from dxlens.kernels.hashing import in_sieve, will_sift
from dxlens.kernels.intrinsics import leading_zeros
from dxlens.kernels.lookup import Table, look_up_all
from dxlens.nlp.lexicon.coordination import site_after, site_before
from dxlens.nlp.lexicon.terms import Role, Terms, extended, extended_bare, read_terms
from dxlens.nlp.tokenizer import flags as f

MOST_TERMS = 32
_HARD = f.SENTENCE
# These part the items of a list, so only qualifiers, a site or the rest of a title may cross one.
_SOFT = (f.BREAK | f.SLASH | f.AMPERSAND | f.PLUS | f.ITEM) & ~_HARD
# A phrase's traits: it must be written in capitals; it is a title with punctuation of its own.
CAPITALS, PUNCTUATED = 1, 2
_SHORTEST_PUNCTUATED = 3
# An entry holds the traits, then a bit that is always set, then the target.
_LISTED, _TARGET_SHIFT = 4, 3
_FIRST, _LAST, _ENTRY = range(3)


class Phrases(NamedTuple):
    """sieve: a bit for each phrase's key and bare key. It fits the processor's cache."""

    entries: Table
    sieve: Longs


def entries_of(targets: Ints, traits: NDArray[np.uint8]) -> Ints:
    return targets << _TARGET_SHIFT | _LISTED | traits


@kernel
def find_phrases(hashes: Longs, flags: Ints, glossary: Table, phrases: Phrases) -> Ints:
    """Target, first token and token after the last, of phrases that do not overlap."""
    terms = read_terms(hashes, flags, glossary)
    matches = _match(terms, *_sift(terms, flags, phrases.sieve), phrases.entries)
    lasts = _choose(terms, flags, matches)
    chosen = np.empty((len(matches), 3), np.int32)
    size = reached = 0
    for row in range(len(matches) - 1, -1, -1):
        first, last = matches[row, _FIRST], matches[row, _LAST]
        if first >= reached and last == lasts[first]:
            chosen[size, _FIRST], chosen[size, _LAST] = first, last
            chosen[size, _ENTRY] = matches[row, _ENTRY]
            size, reached = size + 1, last + 1
    found = np.empty((len(terms.roles), 3), np.int32)
    return found[: _put_all(found, terms, flags, phrases.entries, chosen[:size])]


@helper
def _put(found: Ints, row: int, terms: Terms, entry: int, first: int, last: int) -> None:
    found[row, 0] = entry >> _TARGET_SHIFT
    found[row, 1], found[row, 2] = terms.firsts[first], terms.afters[last]


@helper
def _put_all(found: Ints, terms: Terms, flags: Ints, entries: Table, chosen: Ints) -> int:
    """The chosen phrases, and beside each the sites that share its noun. Returns their count."""
    size = floor = 0
    for row in range(len(chosen)):
        phrase = first, last = int(chosen[row, _FIRST]), int(chosen[row, _LAST])
        entry, start, end, opened = int(chosen[row, _ENTRY]), first, last, size
        shares = entry > 0 and first < last
        while entry > 0 or size == opened:
            _put(found, size, terms, entry, start, end)
            size, entry = size + 1, 0
            if shares:
                entry, start, end = site_before(terms, flags, entries, phrase, start, floor)
        # Those were found from right to left.
        for at in range((size - opened) // 2):
            for column in range(3):
                left, right = (opened + at, column), (size - 1 - at, column)
                found[left], found[right] = found[right], found[left]
        ceiling = chosen[row + 1, _FIRST] if row + 1 < len(chosen) else len(terms.roles)
        floor = last + 1
        while shares:
            entry, start, end = site_after(terms, flags, entries, phrase, floor - 1, ceiling)
            shares = entry > 0
            if shares:
                _put(found, size, terms, entry, start, end)
                size, floor = size + 1, end + 1
    return size


@step
def _sift(terms: Terms, flags: Ints, sieve: Longs) -> tuple[Ints, NDArray[np.uint32]]:
    """The terms that are no fillers. For each, bit n is set if the run from it to the nth of them
    after it may be a phrase.

    All runs grow a term at a time, with no branch: guessing wrong would cost more than the rest.
    """
    meanings, roles, firsts, afters = terms
    size = len(roles) + 1
    places, joins = np.empty(size, np.int32), np.empty(size, np.bool_)
    count = after = 0
    unbroken = False
    for term in range(len(roles)):
        unbroken &= (firsts[term] == after) & (flags[np.uint64(firsts[term])] & _HARD == 0)
        after, kept = afters[term], roles[term] != Role.FILLER
        places[np.uint64(count)], joins[np.uint64(count)] = term, unbroken
        count, unbroken = count + kept, unbroken | kept
    joins[count] = False
    factors, addends = np.empty(size, np.int64), np.empty(size, np.int64)
    starts, keys = np.empty(size, np.uint32), np.zeros(size, np.int64)
    growing = 0
    for at in range(count):
        role, meaning = roles[np.uint64(places[at])], meanings[np.uint64(places[at])]
        factors[at], addends[at] = extended(1, 0, role), extended_bare(0, meaning, role)
        starts[np.uint64(growing)] = at
        growing += role != Role.LINK
    spans = np.zeros(count, np.uint32)
    for grown in range(MOST_TERMS):
        runs, growing = growing, 0
        for run in range(runs):
            last = np.uint64(starts[run] + grown)
            keys[run] = keys[run] * factors[last] + addends[last]
            will_sift(sieve, keys[run])
        for run in range(runs):
            first, key = starts[run], keys[run]
            spans[first] |= (in_sieve(sieve, key) & (key != 0)) << grown
            starts[np.uint64(growing)], keys[np.uint64(growing)] = first, key
            growing += joins[np.uint64(first + grown + 1)]
    return places, spans


@step
def _match(terms: Terms, places: Ints, spans: NDArray[np.uint32], entries: Table) -> Ints:
    """The first term, last term and entry of each run that is a phrase. Later ones come first."""
    meanings, roles, _, _ = terms
    starts = np.empty(len(spans) + 1, np.int32)
    openings = room = 0
    for at in range(len(spans) - 1, -1, -1):
        starts[np.uint64(openings)] = at
        openings += spans[np.uint64(at)] != 0
    for at in starts[:openings]:
        room += MOST_TERMS - leading_zeros(spans[at])
    matches, keys = np.empty((room + 1, 3), np.int32), np.empty(3 * room + 3, np.int64)
    sifted = 0
    for at in starts[:openings]:
        whole = without_details = bare = 0
        span, first = spans[at], places[at]
        while span:
            last = places[np.uint64(at)]
            role, meaning = roles[np.uint64(last)], meanings[np.uint64(last)]
            whole, bare = extended(whole, meaning, role), extended_bare(bare, meaning, role)
            without_details = extended(without_details, meaning * (role != Role.DETAIL), role)
            # Details and sides are skipped inside a phrase, and never at its ends.
            inside = (roles[first] != Role.DETAIL) & (role != Role.DETAIL)
            sided = (roles[first] == Role.SIDE) | (role == Role.SIDE)
            matches[sifted, _FIRST], matches[sifted, _LAST], keys[3 * sifted] = first, last, whole
            keys[3 * sifted + 1] = without_details if inside else whole
            keys[3 * sifted + 2] = bare if inside & ~sided else whole
            sifted += span & (last - first < MOST_TERMS)  # Here the fillers count too.
            at, span = at + 1, span >> 1
    found = look_up_all(entries, keys[: 3 * sifted])
    for row in range(sifted):
        exact, loose, loosest = found[3 * row], found[3 * row + 1], found[3 * row + 2]
        loose = (loose | loosest * (loose == 0)) & ~PUNCTUATED
        matches[row, _ENTRY] = exact | loose * (exact == 0)
    count = 0
    for row in range(sifted):
        for column in range(3):
            matches[np.uint64(count), column] = matches[row, column]
        count += matches[row, _ENTRY] != 0
    return matches[:count]


@step
def _choose(terms: Terms, flags: Ints, matches: Ints) -> Ints:
    """For each term, the last term of the phrase to take there, or -1 for none.

    The choice has the greatest sum of squared lengths, so a phrase beats any that lie inside it.
    Between equals that overlap, the earlier one stays.
    """
    _, roles, firsts, afters = terms
    count = len(roles)
    best, lasts = np.zeros(count + 1, np.int32), np.full(count, -1, np.int32)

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

    reached = count
    for row in range(len(matches)):
        first, last = matches[row, _FIRST], matches[row, _LAST]
        score = best[reached]
        for term in range(first, reached):
            best[np.uint64(term)] = score
        reached = first
        length = length_if_sound(first, last, matches[row, _ENTRY])
        if length and length * length + best[last + 1] >= best[first]:
            best[first], lasts[first] = length * length + best[last + 1], last
    return lasts
