"""Finds a vocabulary's features among a note's tokens, and counts them."""

import numpy as np
from numpy.typing import NDArray

from dxlens.kernels.compiling import Ints, Longs, Record, Rows, as_int, helper, kernel
from dxlens.kernels.hashing import in_sieve, joined
from dxlens.kernels.lookup import Table, look_up
from dxlens.nlp.reading import MENTION, TOKEN, Section
from dxlens.nlp.tokenizer.flags import BREAK
from dxlens.nlp.tokenizer.tokenizer import Tokens

_OPENING_WEIGHT = 4


def find_mentions(
    tokens: Tokens, words: Rows, phrases: Rows, sieve: Longs, terms: Table, wording_features: Ints
) -> tuple[Rows, Rows, Rows]:
    """The mentions, wordings and tokens of a `Reading`.

    terms: by a term's hash, one more than its feature's id.
    """
    mentions = np.empty(2 * len(words) + len(phrases), MENTION)
    wordings, rows = np.empty(len(phrases), MENTION), np.empty(len(words), TOKEN)
    _fill_tokens(tokens.starts, tokens.ends, words, rows)
    count = _fill_mentions(
        tokens.hashes, rows, phrases, sieve, terms, wording_features, mentions, wordings
    )
    mentions.resize(count, refcheck=False)
    return mentions, wordings, rows


@kernel
def _fill_tokens(starts: Ints, ends: Ints, words: Rows, tokens: Rows) -> None:
    for at in range(len(tokens)):
        token, word = tokens[at], words[at]
        token.hash, token.start, token.end, token.flags = (
            word.hash,
            starts[at],
            ends[at],
            word.flags,
        )
        token.assertion, token.section = word.assertion, word.section


@helper
def _put(mention: Record, target: int, first: Record, last: Record) -> None:
    mention.target, mention.start, mention.end = target, first.start, last.end
    mention.assertion, mention.section = first.assertion, first.section


@kernel
def _fill_mentions(
    hashes: Longs,
    tokens: Rows,
    phrases: Rows,
    sieve: Longs,
    terms: Table,
    wording_features: Ints,
    mentions: Rows,
    wordings: Rows,
) -> int:
    count = row = 0
    for at in range(len(tokens)):
        token = tokens[at]
        if row < len(phrases) and phrases[row].first == at:
            target, last = as_int(phrases[row].target), tokens[phrases[row].after - 1]
            if target < -1:  # Everyday words, which name a code only in a list of diagnoses.
                target = -2 - target if token.section == Section.SUMMARY else -1
            _put(wordings[row], target, token, last)
            row += 1
            if target >= 0 and wording_features[target] >= 0:
                _put(mentions[count], as_int(wording_features[target]), token, last)
                count += 1
        # The word, and then the bigram that it starts. The models learned them as written.
        key, last = hashes[at], token
        for following in range(at + 1, at + 3):
            feature = look_up(terms, key) - 1 if in_sieve(sieve, key) else -1
            if feature >= 0:
                _put(mentions[count], feature, token, last)
                if last.assertion > token.assertion:
                    mentions[count].assertion = last.assertion
                count += 1
            if following > at + 1 or following == len(tokens) or tokens[following].flags & BREAK:
                break
            last = tokens[following]
            key = joined(key, hashes[following])
    return count


def count_features(
    mentions: Rows, size: int, opening: int, counted: int
) -> tuple[Ints, NDArray[np.float32]]:
    """The features of the mentions whose assertion is counted, ascending, and how often.
    A mention that starts before `opening` counts several times."""
    tallies, ids = np.zeros(size, np.float32), np.empty(len(mentions), np.int32)
    ids = ids[: _tally(mentions, opening, counted, tallies, ids)]
    ids.sort()
    return ids, tallies.take(ids)


@kernel
def _tally(
    mentions: Rows, opening: int, counted: int, tallies: NDArray[np.float32], ids: Ints
) -> int:
    count = 0
    for row in range(len(mentions)):
        mention = mentions[row]
        if counted >> mention.assertion & 1:
            ids[count] = mention.target
            count += tallies[mention.target] == 0
            tallies[mention.target] += _OPENING_WEIGHT if mention.start < opening else 1
    return count
