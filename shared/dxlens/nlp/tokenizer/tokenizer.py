"""The one tokenizer, for training and serving."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dxlens.kernels.compiling import Bytes, Ints, Longs, helper, kernel
from dxlens.kernels.hashing import joined
from dxlens.kernels.intrinsics import eight_bytes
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
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    room = (len(points) + s.MARGIN + 24) // 64 * 64 + 64
    classes, traits = np.zeros(room + s.MARGIN, np.uint8), np.zeros(room, np.uint8)
    # After the text's own letters comes room to spell out one word.
    letters, edges = np.empty(4 * room, np.uint8), np.empty(room, np.int64)
    count = s.scan(points, c.CLASSES, classes, letters, traits, edges)
    hashes, flags = np.empty(count, np.int64), np.empty(count, np.int32)
    starts, ends = np.empty(count, np.int32), np.empty(count, np.int32)
    if count:
        read_gaps(classes, letters, traits, edges, flags, len(points) + s.MARGIN)
    kept = _hash_words(
        points, c.SPELLINGS, classes, letters, traits, edges, hashes, starts, ends, flags
    )
    if kept < count:
        return Tokens(hashes[:kept], starts[:kept], ends[:kept], flags[:kept])
    return Tokens(hashes, starts, ends, flags)


def words(text: str) -> list[str]:
    """Each token as written, in small letters. Compare words by their hashes, not by these."""
    _, starts, ends, _ = tokenize(text)
    return [text[a:b].lower() for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]


_S = ord("s")
_SHORTEST_FOLDED = 4  # "Was" and "has" keep their s.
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
def _ends_in_plural(classes: Bytes, start: int, end: int) -> bool:
    """Whether the word is capitals and then a small s, as "TIAs" is."""
    plural = end - start > 2 and classes[end - 1] == _S and classes[end - 2] >= c.CAPITAL
    for at in range(start, end - 2 if plural else start):
        plural &= not s.is_small(classes[at])
    return plural


@kernel
def _hash_words(
    text: Points,
    spellings: Ints,
    classes: Bytes,
    letters: Bytes,
    traits: Bytes,
    edges: Longs,
    hashes: Longs,
    starts: Ints,
    ends: Ints,
    flags: Ints,
) -> int:
    """Fold and hash each word. Returns how many are left: a quote or a joiner alone is none."""
    count = carried = 0
    for word in range(len(hashes)):
        first, last = edges[2 * word], edges[2 * word + 1]
        start, end, own = first - s.MARGIN, last - s.MARGIN, flags[word] | carried
        head, rest = s.load_word(letters, first, last)
        irregular = s.needs_folding(head, rest, last - first)
        if irregular:
            first = len(traits)
            start, end, last = _spell_out(text, spellings, start, end, letters, first)
            if start == end:
                carried = own & ~_WORD_FLAGS
                continue
            plural = _ends_in_plural(classes, start + s.MARGIN, end + s.MARGIN)
            own = own & ~_WORD_FLAGS | traits[start + s.MARGIN] & _WORD_FLAGS | plural * f.CAPITALS
            last = fold_pairs(letters, first, last - plural)
        tail = eight_bytes(letters, last - 8)
        rule = first_rule(tail)
        if irregular or (rule >= 0 and last - first >= _SHORTEST_FOLDED):
            hashes[count] = s.word_hash(
                letters, first, fold_ending(letters, first, last, tail, rule)
            )
        else:
            hashes[count] = joined(head, rest)
        starts[count], ends[count], flags[count] = start, end, own
        count, carried = count + 1, 0
    return count
