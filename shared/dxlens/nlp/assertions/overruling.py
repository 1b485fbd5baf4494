"""A later denial settles what was suspected earlier in the note."""

import numpy as np

from dxlens.kernels.compiling import Bytes, Ints, Longs, step
from dxlens.kernels.hashing import joined, slot_of
from dxlens.nlp.assertions import cue_flags as m


@step
def overrule(hashes: Longs, roles: Longs, phrases: Ints, marks: Bytes) -> None:
    """Any denial of a code negates its earlier uncertain mentions. "Ruled out" negates the
    present ones too, and the uncertain mentions of the same word."""
    noted, count = np.empty(len(hashes) + 1, np.int32), 0
    for token in range(len(hashes)):
        noted[np.uint64(count)] = token
        doubted = (roles[token] == 0) & (marks[token] & (m.UNCERTAIN | m.RULED_OUT) != 0)
        count += doubted | (roles[token] == m.FINDING)
    size = 2
    while size < 2 * count:
        size *= 2
    keys, said = np.zeros(size, np.int64), np.zeros(size, np.uint8)
    row = len(phrases) - 1
    for at in range(count - 1, -1, -1):
        token = noted[at]
        mark, key, end = marks[token], hashes[token], token + 1
        if mark & (m.HISTORICAL | m.FAMILY):
            continue
        if roles[token]:
            while phrases[row, 1] > token:
                row -= 1
            key, end = joined(1, phrases[row, 0]), phrases[row, 2]
        slot = slot_of(keys, key)
        if mark & m.NEGATED:
            # "If it is ruled out" settles nothing.
            if not mark & m.HYPOTHETICAL:
                keys[slot] = key
                said[slot] |= mark
        elif said[slot] & (m.NEGATED if mark & m.UNCERTAIN else m.RULED_OUT):
            for each in range(token, end):
                marks[each] |= m.NEGATED
