"""The one tokenizer, for training and serving.

A wrong guess at a branch costs as much as thirty instructions. So the passes over all characters
and all words have no branch, and only note the few words and gaps that need a closer look.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dxlens.kernels.compiling import Bytes, Ints, Longs, helper, kernel
from dxlens.kernels.intrinsics import eight
from dxlens.nlp.tokenizer import characters as c
from dxlens.nlp.tokenizer import flags as f
from dxlens.nlp.tokenizer import scanning as s
from dxlens.nlp.tokenizer.gaps import read_gaps
from dxlens.nlp.tokenizer.spelling import first_rule, fold_ending, fold_pairs

Points = NDArray[np.uint32]


class Tokens(NamedTuple):
    """A text's words. Offsets count code points, end exclusive; `flags` has the bits.

    Words that differ only in case, accents, a plural or possessive ending, or British spelling
    have the same hash.
    """

    hashes: Longs
    starts: Ints
    ends: Ints
    flags: Ints


def tokenize(text: str) -> Tokens:
    return Tokens(*read_tokens(points_of(text), c.CLASSES, c.SPELLINGS))


def points_of(text: str) -> Points:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def words(text: str) -> list[str]:
    """Each token as written, in small letters. Compare words by their hashes, not by these."""
    _, starts, ends, _ = tokenize(text)
    return [text[a:b].lower() for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]


_S = ord("s")
_WORD_FLAGS = f.CAPITALS | f.CAPITALISED | f.NUMBER


@helper
def _spell_out(
    text: Points, spellings: Ints, start: int, end: int, letters: Bytes, first: int
) -> tuple[int, int, int]:
    """Write the letters of `text[start:end]` from `first` on. Returns its bounds without the
    quotes around it, and the end of the letters, without the s of "Crohn's"."""
    while start < end and not spellings[text[start]] >> c.WIDTH_SHIFT & 3:
        start += 1
    while start < end and not spellings[text[end - 1]]:
        end -= 1
    last = first
    for at in range(start, end):
        spelling = spellings[text[at]]
        for place in range(spelling >> c.WIDTH_SHIFT & 3):
            letters[last] = spelling >> 8 * place & 0xFF
            last += 1
    possessive = last - first > 2 and letters[last - 1] == _S and not spellings[text[end - 2]]
    return start, end, last - possessive


@helper
def _drop_empty(hashes: Longs, starts: Ints, ends: Ints, marks: Ints) -> int:
    """Remove the words that were only a quote or a joiner, and return how many are left."""
    count = carried = 0
    for word in range(len(hashes)):
        carried |= marks[word]
        if starts[word] == ends[word]:
            carried &= ~_WORD_FLAGS
            continue
        hashes[count], marks[count] = hashes[word], carried
        starts[count], ends[count] = starts[word], ends[word]
        count, carried = count + 1, 0
    return count


@helper
def _ends_in_plural(classes: Bytes, start: int, end: int) -> bool:
    """Whether the word is capitals and then a small s, as "TIAs" is."""
    plural = end - start > 2 and classes[end - 1] == _S and classes[end - 2] >= c.CAPITAL
    for at in range(start, end - 2 if plural else start):
        plural &= not s.is_small(classes[at])
    return plural


@kernel
def read_tokens(text: Points, table: Bytes, spellings: Ints) -> tuple[Longs, Ints, Ints, Ints]:
    room = (len(text) + s.MARGIN + 24) // 64 * 64 + 64
    classes, traits = np.zeros(room + s.MARGIN, np.uint8), np.zeros(room, np.uint8)
    # After the text's own letters comes room to spell out one word.
    letters = np.empty(4 * room, np.uint8)
    s.classify(text, table, classes, letters, traits)
    edges = np.empty(room, np.int32)
    count = s.find_marked(traits, edges) // 2

    hashes, marks = np.empty(count, np.int64), np.empty(count, np.int32)
    starts, ends = np.empty(count, np.int32), np.empty(count, np.int32)
    for at in range(count):
        starts[at], ends[at] = edges[2 * at] - s.MARGIN, edges[2 * at + 1] - s.MARGIN
    noted = np.empty(count + 1, np.int32)
    gaps = s.read_flags(traits, edges, marks, noted)
    read_gaps(classes, letters, edges, marks, noted[:gaps], len(text) + s.MARGIN)

    empty = False
    for at in range(s.read_hashes(letters, edges, hashes, noted)):
        word = np.uint64(noted[at])
        first, last = starts[word] + s.MARGIN, ends[word] + s.MARGIN
        head, rest = s.load_word(letters, first, last)
        if s.is_odd(head, rest, last - first):
            first = room
            start, end, last = _spell_out(text, spellings, starts[word], ends[word], letters, first)
            starts[word], ends[word] = start, end
            empty |= start == end
            plural = _ends_in_plural(classes, start + s.MARGIN, end + s.MARGIN)
            written = traits[start + s.MARGIN] & _WORD_FLAGS | plural * f.CAPITALS
            marks[word] = marks[word] & ~_WORD_FLAGS | written
            last = fold_pairs(letters, first, last - plural)
        tail = eight(letters, last - 8)
        last = fold_ending(letters, first, last, tail, first_rule(tail))
        hashes[word] = s.word_hash(letters, first, last)
    if empty:
        count = _drop_empty(hashes, starts, ends, marks)
    return hashes[:count], starts[:count], ends[:count], marks[:count]
