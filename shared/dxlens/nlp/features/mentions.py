"""Finds a vocabulary's features among a note's tokens."""

import numpy as np
from numpy.typing import NDArray

from dxlens.kernels.compiling import Bytes, Ints, Longs, kernel, step
from dxlens.kernels.hashing import in_sieve, joined
from dxlens.kernels.intrinsics import trailing_zeros
from dxlens.kernels.lookup import Table, look_up_all
from dxlens.nlp.reading import ASSERTION, END, SECTION, START, TARGET
from dxlens.nlp.tokenizer.flags import BREAK

_OPENING_WEIGHT = 4


@step
def _likely_terms(hashes: Longs, flags: Ints, sieve: Longs) -> tuple[Longs, Ints, int]:
    """The terms that pass the sieve: their hashes, and twice their first token, plus 1 for a
    bigram. Most terms are no feature, and this sets them aside without a branch."""
    terms = np.empty(2 * len(hashes) + 1, np.int64)
    places = np.empty(len(terms), np.int32)
    count = previous = 0
    for token in range(len(hashes)):
        word = hashes[token]
        bigram = joined(previous, word)
        terms[np.uint64(count)], places[np.uint64(count)] = bigram, 2 * token - 1
        count += in_sieve(sieve, bigram) & (flags[token] & BREAK == 0)
        terms[np.uint64(count)], places[np.uint64(count)] = word, 2 * token
        count += in_sieve(sieve, word)
        previous = word
    return terms, places, count


@kernel
def count_features(
    mentions: Ints, size: int, opening: int, counted: int
) -> tuple[Ints, NDArray[np.float32]]:
    """The features of the mentions whose assertion is counted, ascending, and how often.
    A mention that starts before `opening` counts several times."""
    seen = np.zeros(size // 64 + 1, np.int64)
    tallies = np.empty(size, np.int32)
    for row in range(len(mentions)):
        tallies[mentions[row, TARGET]] = 0
    for row in range(len(mentions)):
        feature, counts = mentions[row, TARGET], counted >> mentions[row, ASSERTION] & 1
        tallies[feature] += counts * (_OPENING_WEIGHT if mentions[row, START] < opening else 1)
        seen[feature >> 6] |= counts << (feature & 63)
    ids, totals = np.empty(len(mentions), np.int32), np.empty(len(mentions), np.float32)
    held = 0
    for block in range(len(seen)):
        bits = seen[block]
        while bits:
            feature = block * 64 + trailing_zeros(bits)
            ids[held], totals[held] = feature, tallies[feature]
            held += 1
            bits &= bits - 1
    return ids[:held], totals[:held]


@step
def find_mentions(
    hashes: Longs,
    starts: Ints,
    ends: Ints,
    flags: Ints,
    phrases: Ints,
    context: Bytes,
    sieve: Longs,
    features: Table,
    wording_features: Ints,
) -> tuple[Ints, Ints]:
    """The two tables of a `Reading`.

    features: by a term's hash, one more than its id.
    context: each token's assertion (row 0) and section (row 1).
    """
    wordings = np.empty((len(phrases), 5), np.int32)
    for row in range(len(phrases)):
        first, last = phrases[row, 1], phrases[row, 2] - 1
        wordings[row, TARGET] = phrases[row, 0]
        wordings[row, START], wordings[row, END] = starts[first], ends[last]
        wordings[row, ASSERTION], wordings[row, SECTION] = context[0, first], context[1, first]

    terms, places, likely = _likely_terms(hashes, flags, sieve)
    found = look_up_all(features, terms[:likely])
    places[likely] = 2 * len(hashes)
    mentions = np.empty((likely + len(phrases), 5), np.int32)
    count = row = 0
    for term in range(likely + 1):
        first = places[term] >> 1
        while row < len(phrases) and phrases[row, 1] <= first:
            target = phrases[row, 0]
            if target >= 0 and wording_features[target] >= 0:
                for column in range(5):
                    mentions[count, column] = wordings[row, column]
                mentions[count, TARGET] = wording_features[target]
                count += 1
            row += 1
        if term == likely:
            break
        feature = found[term] - 1
        last = first + (places[term] & 1)
        mentions[count, TARGET], mentions[count, SECTION] = feature, context[1, first]
        mentions[count, START], mentions[count, END] = starts[first], ends[last]
        mentions[count, ASSERTION] = max(context[0, first], context[0, last])
        count += feature >= 0
    return mentions[:count], wordings
