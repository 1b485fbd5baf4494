"""Finds phrases word for word in a note. The longest wins, and none spans a sentence."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from dxlens.kernels.compiling import Ints, Longs, Rows, brief_kernel
from dxlens.kernels.hashing import in_sieve, joined, sieve_of
from dxlens.kernels.lookup import Table, look_up, table_of
from dxlens.nlp.tokenizer.flags import SENTENCE
from dxlens.nlp.tokenizer.tokenizer import tokenize

# The value of words that only start a phrase. That of a whole one is its number, plus _WHOLE.
_STARTED, _WHOLE = 1, 2


class FixedPhrases:
    """Of phrases that read alike, the last one counts."""

    def __init__(self, texts: Sequence[str]) -> None:
        tokens = tokenize(" ".join(texts))
        ends = np.cumsum([len(text) + 1 for text in texts])
        bounds, hashes = [0, *tokens.starts.searchsorted(ends).tolist()], tokens.hashes.tolist()
        values: dict[int, int] = {}
        for number, (first, after) in enumerate(pairwise(bounds)):
            if first < after:
                key = hashes[first]
                for word in hashes[first + 1 : after]:
                    values.setdefault(key, _STARTED)
                    key = joined(key, word)
                values[key] = number + _WHOLE
        keys = np.array(list(values), np.int64)
        self._table, self._sieve = table_of(keys, np.array(list(values.values()))), sieve_of(keys)

    def find(self, tokens: Rows) -> list[list[int]]:
        """For each match, its phrase's number, its first token and the one after its last."""
        found = np.empty((len(tokens), 3), np.int32)
        return found[: _find(tokens, self._table, self._sieve, found)].tolist()


@brief_kernel
def _find(tokens: Rows, table: Table, sieve: Longs, found: Ints) -> int:
    count = reached = 0
    for first in range(len(tokens)):
        key, after = tokens[first].hash, first + 1
        if first < reached or not in_sieve(sieve, key):
            continue
        while True:
            value = look_up(table, key)
            if value >= _WHOLE:
                found[count, 0], found[count, 1], found[count, 2] = value - _WHOLE, first, after
                reached = after
            if not value or after == len(tokens) or tokens[after].flags & SENTENCE:
                break
            key, after = joined(key, tokens[after].hash), after + 1
        count += reached > first
    return count
