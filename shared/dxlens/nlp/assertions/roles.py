"""Finds the cues among a note's tokens, and gives each token its role."""

import numpy as np

from dxlens.kernels.compiling import Ints, Longs, Rows, kernel
from dxlens.kernels.hashing import in_sieve, joined
from dxlens.kernels.lookup import Table, look_up
from dxlens.nlp.assertions import cue_flags as m
from dxlens.nlp.assertions.words import phrase_end
from dxlens.nlp.tokenizer import flags as f

# "Daily smoker" still leaves a denied list, and "personal history of polyps" a family's.
_KEPT_BY_FINDING = m.AFFIRMING | m.PATIENT

# A cue that acts on other words: its first token, the token after its last, and its role.
CUE = np.dtype([("first", np.int64), ("end", np.int64), ("role", np.int64)])


@kernel
def find_roles(
    hashes: Longs, flags: Ints, phrases: Rows, table: Table, sieve: Longs, words: Rows, cues: Rows
) -> int:
    """Start the rows of `words`, list the cues that act in `cues`, and return their number."""
    size = len(hashes)
    for token in range(size):
        words[token].hash, words[token].flags = hashes[token], flags[token]
    words[size].role, words[size].flags = m.HEADING, f.STOP
    for row in range(len(phrases)):
        phrase = phrases[row]
        if phrase.target >= 0:
            for token in range(phrase.first, phrase.after):
                words[token].role = m.FINDING | m.CONTINUATION
            words[phrase.first].role = m.FINDING

    count = 0
    for first in range(size):
        word = words[first]
        # The longest cue from here. It never ends inside a finding that starts later: "no change
        # in mental status" holds no "no change".
        key, end, role = word.hash, first, 0
        for after in range(first + 1, size + 1):
            entry = look_up(table, key) if in_sieve(sieve, key) else 0
            following = words[after]
            signed = not entry & m.HYPHENATED or word.flags & f.HYPHEN != 0
            whole = not following.role & m.CONTINUATION or word.role & m.FINDING != 0
            if entry & m.CUE and signed and whole:
                end, role = after, entry & m.ROLE_BITS
            if not entry & m.LONGER or following.flags & (f.BREAK | f.ITEM):
                break
            key = joined(key, following.hash)
        if not role:
            continue
        if word.role & m.CONTINUATION and (word.role & m.CUE or role & m.REACH != m.BRACKET):
            continue
        if word.role & m.FINDING and end <= phrase_end(words, first):
            # A cue inside a finding is no cue to it. But in "history of stroke, asthma" it still
            # serves the rest of the list.
            if not word.role & m.CONTINUATION:
                word.role |= role & _KEPT_BY_FINDING
            if not (role & m.FORWARD and role & m.REACH >= m.CLAUSE) or role & m.NEGATED:
                continue
            end, role = phrase_end(words, first), role | m.FINDING
        else:
            covered = 0
            for token in range(first, end):
                covered |= words[token].role
                words[token].role = role | m.CONTINUATION
            word.role = role
            # "No known drug allergies" names what it denies, whether or not that has a code.
            holds = covered & m.FINDING or (role & m.NOTHING and end - first > 2)
            role |= m.HOLDS_FINDING if holds else 0
        if role & (m.ACTS | m.EXAMPLES | m.HOLDS_FINDING):
            cues[count].first, cues[count].end, cues[count].role = first, end, role
            count += 1
    return count
