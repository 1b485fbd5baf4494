"""The one tokenizer, for training and serving."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from dxlens.text import characters as c
from dxlens.text import flags as f
from dxlens.text.gaps import read_dot, read_lines, read_signs, read_wrap
from dxlens.text.hashing import joined
from dxlens.text.spelling import first_rule, fold_ending, fold_pairs


class Tokens(NamedTuple):
    """A text's words. Offsets count code points, end exclusive; `dxlens.text.flags` has the bits.

    Words that differ only in case, accents, a plural or possessive ending, or British spelling
    have the same hash.
    """

    hashes: NDArray[np.int64]
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]
    flags: NDArray[np.int32]


def tokenize(text: str) -> Tokens:
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    return Tokens(*_tokenize(points, c.TABLE))


def words(text: str) -> list[str]:
    """Each token as written, in small letters. Compare words by their hashes, not by these."""
    _, starts, ends, _ = tokenize(text)
    return [text[a:b].lower() for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]


_MARGIN = 8  # Bytes before the first word, so that any word's last eight can be loaded.
_PAIR = 1 << 29 | 1 << 30
_GAP = (1 << 22) - (1 << 3)
_PLAIN = f.SPACE | f.COMMA | f.COLON | f.SEMICOLON | f.SLASH | f.OPEN | f.CLOSE
_KEEP = np.array([(1 << 8 * size) - 1 for size in range(8)] + [-1], dtype=np.int64)
_S = ord("s")


@njit(nogil=True)
def _split(
    text: NDArray[np.uint32], table: NDArray[np.int64], eights: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int32], int]:
    """Fold the letters, and cut the text into runs: a gap, a word, a gap and so on.

    Gives each run's end (in the text, and from bit 32 in the letters) and the kinds in it. The
    loop has no branch, since a wrong guess at each word's end would cost more than the rest.
    """
    stops = np.empty(len(text) + 3, np.int64)
    kinds = np.empty(len(text) + 3, np.int32)
    stops[0], kinds[0] = _MARGIN << 32, 0
    run = previous = seen = 0
    written = _MARGIN
    for at in range(len(text)):
        entry = table[np.uint64(min(text[at], c.LAST))]
        kind = entry >> 32
        eights[np.uint64(written)] = entry
        written += entry >> 24 & 3
        changed = (kind ^ previous) >> 22 & 1
        run += changed
        seen = seen & (changed - 1) | kind | (previous << 4 & kind << 2 & _PAIR)
        stops[np.uint64(run)] = written << 32 | at + 1
        kinds[np.uint64(run)] = seen
        previous = kind
    if run & 1:
        run += 1
        stops[run], kinds[run] = stops[run - 1], 0
    return stops, kinds, run // 2


@njit(cache=True, nogil=True)
def _tokenize(text: NDArray[np.uint32], table: NDArray[np.int64]) -> tuple:
    store = np.empty(len(text) * 3 // 8 + 6, np.int64)
    store[0] = 0
    letters = store.view(np.uint8)
    eights = as_strided(store, (len(letters) - 7,), (1,))
    stops, kinds, most = _split(text, table, eights)
    hashes = np.empty(most, np.int64)
    starts, ends = np.empty(most, np.int32), np.empty(most, np.int32)
    marks = np.empty(most, np.int32)
    count = gap = line = before = before_size = before_mark = 0
    mark = opening = f.STOP
    for word in range(most):
        mark |= kinds[2 * word] & _GAP
        kind = kinds[2 * word + 1]
        start, end = stops[2 * word] & 0xFFFFFFFF, stops[2 * word + 1] & 0xFFFFFFFF
        first, last = stops[2 * word] >> 32, stops[2 * word + 1] >> 32
        if kind & c.SILENT:
            if first == last:
                continue
            while not table[text[start]] >> 24 & 3:
                start += 1
            while not table[text[end - 1]] & (3 << 24 | c.ACCENT << 32):
                end -= 1
        if kind & (c.UPPER | c.SILENT) and letters[last - 1] == _S and last - first > 2:
            # The s of "Crohn's" and of "TIAs".
            ahead = table[text[max(end - 2, start)]] >> 32
            if ahead & (c.SILENT | c.ACCENT | c.UPPER | c.LOWER) == c.SILENT:
                last -= 1
            elif ahead & c.UPPER and text[end - 1] == _S:
                last -= 1
                kind &= ~c.LOWER
        if kind & (_PAIR | c.SILENT):
            last = fold_pairs(letters, first, last)
        tail = eights[last - 8]
        rule = first_rule(tail)
        if rule >= 0:
            last = fold_ending(letters, first, last, tail, rule)
        size = last - first
        head = eights[first] & _KEEP[min(size, 8)]
        value = joined(head, eights[first + 8] & _KEEP[max(0, min(size - 8, 8))])
        for at in range(first + 16, last, 8):
            value = joined(value, eights[at] & _KEEP[min(last - at, 8)])

        initial = table[text[start]] >> 32
        mark |= (kind & (c.UPPER | c.LOWER) == c.UPPER) | (initial & c.UPPER) << 1
        mark |= initial & c.DIGIT
        if mark & _GAP & ~_PLAIN:
            if mark & f.DOT:
                mark |= read_dot(mark, size, before, before_size)
            if mark & (f.HYPHEN | f.QUESTION):
                after, behind = read_signs(text, gap, start, mark)
                mark |= after
                if count:
                    marks[count - 1] |= behind
            if mark & f.NEW_LINE:
                found, width, line = read_lines(text, gap, start, end, mark, line)
                mark |= found
                mark |= read_wrap(mark, width, before, before_mark, opening)
            if mark & f.NEW_LINE or count == 0:
                opening = mark
        hashes[count], starts[count], ends[count], marks[count] = value, start, end, mark
        count += 1
        gap, before, before_size, before_mark, mark = end, head, size, mark, 0
    if count:
        marks[count - 1] |= read_signs(text, gap, len(text), mark | kinds[2 * most] & _GAP)[1]
    return hashes[:count], starts[:count], ends[:count], marks[:count]
