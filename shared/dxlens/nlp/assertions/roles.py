"""Finds the cues among a note's tokens, and gives each token its role."""

import numpy as np

from dxlens.kernels.compiling import Ints, Longs, helper, step
from dxlens.kernels.hashing import in_sieve, joined, will_sift
from dxlens.kernels.lookup import Table, look_up_all
from dxlens.nlp.assertions import cue_flags as m
from dxlens.nlp.tokenizer import flags as f

# A statement ends before a word with one of these.
ENDS = f.SENTENCE | f.ITEM
# The columns of a match.
FIRST, END, ROLE = range(3)


@helper
def unit_start(roles: Longs, token: int) -> int:
    """The first token of the cue or finding that holds this one."""
    while roles[token] & m.FURTHER:
        token -= 1
    return token


@helper
def unit_end(roles: Longs, token: int) -> int:
    token += 1
    while roles[token] & m.FURTHER:
        token += 1
    return token


@step
def _read_words(hashes: Longs, roles: Longs, cues: Table, sieve: Longs) -> Ints:
    """Give each single word its role, and return those that act or may start a longer cue.

    Half of a note's words have a role, so these loops take no branch.
    """
    count, known = len(hashes), 0
    noted, words = np.empty(count + 1, np.int32), np.empty(count + 1, np.int64)
    for token in range(count):
        noted[np.uint64(known)], words[np.uint64(known)] = token, hashes[token]
        known += in_sieve(sieve, hashes[token])
    entries, kept = look_up_all(cues, words[:known]), 0
    for at in range(known):
        place, entry = np.uint64(noted[at]), entries[at]
        plain = (roles[place] == 0) & (entry & m.HYPHENATED == 0)
        roles[place] |= entry & m.ROLE_BITS & -np.int64(plain)
        words[at] = joined(words[at], hashes[np.uint64(min(noted[at] + 1, count - 1))])
        will_sift(sieve, words[at])
    for at in range(known):
        noted[np.uint64(kept)] = noted[at]
        goes_on = (entries[at] & m.LONGER != 0) & in_sieve(sieve, words[at])
        kept += (entries[at] & (m.ACTS | m.EXAMPLES) != 0) | goes_on
    return noted[:kept]


@step
def _longest_cues(
    hashes: Longs, flags: Ints, roles: Longs, growing: Ints, cues: Table, sieve: Longs
) -> Longs:
    """The longest cue from each of the tokens in `growing`. A cue never ends inside a finding that
    starts later: "no change in mental status" holds no "no change".

    All matches grow together, a word at a time, so that dropping one takes no branch.
    """
    count, size = len(hashes), len(growing)
    matches, values = np.zeros((size, 3), np.int64), np.empty(size, np.int64)
    for at in range(size):
        matches[at, FIRST], values[at] = growing[at], hashes[np.uint64(growing[at])]
        growing[at] = at
    length = 1
    while size:
        entries, kept = look_up_all(cues, values[:size]), 0
        for at in range(size):
            row = np.uint64(growing[at])
            first, entry = np.uint64(matches[row, FIRST]), entries[at]
            end = matches[row, FIRST] + length
            signed = (entry & m.HYPHENATED == 0) | (flags[first] & f.HYPHEN != 0)
            whole = (roles[np.uint64(end)] & m.FURTHER == 0) | (roles[first] & m.FINDING != 0)
            fits = -np.int64((entry & m.CUE != 0) & signed & whole)
            matches[row, ROLE] = entry & m.ROLE_BITS & fits | matches[row, ROLE] & ~fits
            matches[row, END] = end & fits | matches[row, END] & ~fits
            following = np.uint64(min(end, count - 1))
            value = joined(values[at], hashes[following])
            goes_on = (entry & m.LONGER != 0) & (flags[following] & (f.BREAK | f.ITEM) == 0)
            growing[np.uint64(kept)], values[np.uint64(kept)] = row, value
            kept += goes_on & (end < count) & in_sieve(sieve, value)
        size, length = kept, length + 1
    return matches


@step
def find_roles(
    hashes: Longs, flags: Ints, phrases: Ints, cues: Table, sieve: Longs
) -> tuple[Longs, Longs]:
    """Each token's role, with one more that ends everything; and the matches of cues that act."""
    roles = np.zeros(len(hashes) + 1, np.int64)
    roles[-1] = m.HEADING
    for row in range(len(phrases)):
        if phrases[row, 0] >= 0:
            roles[phrases[row, 1]] = m.FINDING
            for token in range(phrases[row, 1] + 1, phrases[row, 2]):
                roles[token] = m.FINDING | m.FURTHER

    matches = _longest_cues(
        hashes, flags, roles, _read_words(hashes, roles, cues, sieve), cues, sieve
    )
    acting = 0
    for row in range(len(matches)):
        first, end, role = matches[row, FIRST], matches[row, END], matches[row, ROLE]
        held = roles[np.uint64(first)]
        if not role or (held & m.FURTHER and (held & m.CUE or role & m.REACH != m.BRACKET)):
            continue
        if held & m.FINDING and end <= unit_end(roles, first):
            # A cue inside a finding is no cue to it. But in "history of stroke, asthma" it still
            # serves the rest of the list.
            serves = role & m.FORWARD and role & m.REACH >= m.CLAUSE and not role & m.NEGATED
            if not serves:
                continue
            end, role = unit_end(roles, first), role | m.FINDING
        else:
            roles[np.uint64(first)] = role
            for token in range(first + 1, end):
                # A finding that the cue swallows, as "no known allergies" does, is marked with it.
                held |= roles[token]
                roles[token] = role | m.FURTHER
            role |= m.SWALLOWS if held & m.FINDING else 0
        matches[acting, FIRST], matches[acting, END], matches[acting, ROLE] = first, end, role
        acting += role & (m.ACTS | m.EXAMPLES | m.SWALLOWS) != 0
    return roles, matches[:acting]
