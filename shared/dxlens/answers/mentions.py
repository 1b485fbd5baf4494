"""Finding the mentions of a few features among all of a note's."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dxlens.features.reading import END, START, TARGET


@njit(cache=True, nogil=True)
def mentions_of(
    features: NDArray[np.int32],
    mentions: NDArray[np.int32],
    wordings: NDArray[np.int32],
    may_share_span: bool,
) -> NDArray[np.int32]:
    """The mentions of these features, less those that a phrase of the lexicon has a claim on.

    A mention may not cut into a phrase, as "diabetes" does in "diabetes insipidus", nor touch one
    that names no code. With `may_share_span` it may be the very words of another code's phrase.
    Of mentions that overlap, only the first is kept.
    """
    found = np.empty_like(mentions)
    count = first = 0
    for row in range(len(mentions)):
        wanted = False
        for feature in features:
            wanted |= feature == mentions[row, TARGET]
        start, end = mentions[row, START], mentions[row, END]
        if not wanted or (count and start < found[count - 1, END]):
            continue
        while first < len(wordings) and wordings[first, END] <= start:
            first += 1
        phrase = first
        while wanted and phrase < len(wordings) and wordings[phrase, START] < end:
            before, after = wordings[phrase, START] - start, end - wordings[phrase, END]
            wanted = min(before, after) >= 0 and wordings[phrase, TARGET] >= 0
            wanted &= may_share_span or before + after > 0
            phrase += 1
        if wanted:
            for column in range(mentions.shape[1]):
                found[count, column] = mentions[row, column]
            count += 1
    return found[:count]
