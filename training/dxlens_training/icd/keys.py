"""Turns the text of terms and phrases into the hashes that the matcher looks up."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dxlens.kernels.compiling import kernel
from dxlens.kernels.hashing import joined
from dxlens.kernels.lookup import Table
from dxlens.nlp.lexicon.lexicon import glossary_of
from dxlens.nlp.lexicon.matcher import MOST_TERMS
from dxlens.nlp.lexicon.terms import CONTINUES, Role, extended, extended_bare, read_terms
from dxlens.nlp.tokenizer.flags import STOP
from dxlens.nlp.tokenizer.tokenizer import tokenize
from dxlens_training.icd.tables import Equivalent


def hash_phrases(
    phrases: Sequence[str], equivalents: Sequence[Equivalent]
) -> tuple[dict[str, NDArray[Any]], NDArray[np.int64]]:
    """The arrays of a glossary with every word of the phrases, and each phrase's keys.

    A phrase's row holds its key and its bare key. Both are 0 if it has no term, or too many.
    """
    hashes, owners = _tokenize_each(phrases)
    terms = {word: (word, int(Role.WORD)) for word in np.unique(hashes).tolist()}
    _add_equivalents(terms, equivalents)
    arrays: dict[str, NDArray[Any]] = {
        "term_keys": np.array(list(terms), np.int64),
        "meanings": np.array([meaning for meaning, _ in terms.values()], np.int64),
        "roles": np.array([role for _, role in terms.values()], np.uint8),
    }
    flags = np.where(np.diff(owners, prepend=-1), STOP, 0).astype(np.int32)
    return arrays, _keys(hashes, flags, owners, len(phrases), glossary_of(arrays))


def _tokenize_each(texts: Sequence[str]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """All the words' hashes, and which text each came from."""
    tokens = tokenize(" ".join(texts))
    ends = np.cumsum([len(text) + 1 for text in texts], dtype=np.int64)
    return tokens.hashes, np.searchsorted(ends, tokens.starts, "right")


def _words_of(texts: Sequence[str]) -> list[list[int]]:
    hashes, owners = _tokenize_each(texts)
    bounds = np.searchsorted(owners, np.arange(len(texts) + 1))
    return [hashes[start:end].tolist() for start, end in pairwise(bounds)]


def _add_equivalents(terms: dict[int, tuple[int, int]], equivalents: Sequence[Equivalent]) -> None:
    spellings = _words_of([each.words for each in equivalents])
    senses = _words_of([each.meaning for each in equivalents])
    # A meaning may be put in words that have equivalents themselves.
    plain = {s[0]: m for s, m in zip(spellings, senses, strict=True) if len(s) == 1}
    starts = set()
    for each, spelling, sense in zip(equivalents, spellings, senses, strict=True):
        key = spelling[0]
        for word in spelling[1:]:
            starts.add(key)
            key = joined(key, word)
        parts = [part for word in sense for part in plain.get(word, [word])]
        meaning = 0 if each.role is Role.FILLER else int(np.sum(parts, dtype=np.int64))
        terms[key] = meaning, each.role
    for key in sorted(starts):
        meaning, role = terms.get(key, (0, Role.NONE))
        terms[key] = meaning, role + CONTINUES


@kernel
def _keys(
    hashes: NDArray[np.int64],
    flags: NDArray[np.int32],
    owners: NDArray[np.int64],
    count: int,
    glossary: Table,
) -> NDArray[np.int64]:
    meanings, roles, firsts, _ = read_terms(hashes, flags, glossary)
    keys, lengths = np.zeros((count, 2), np.int64), np.zeros(count, np.int64)
    for term in range(len(roles)):
        phrase = owners[firsts[term]]
        keys[phrase, 0] = extended(keys[phrase, 0], meanings[term], roles[term])
        keys[phrase, 1] = extended_bare(keys[phrase, 1], meanings[term], roles[term])
        lengths[phrase] += roles[term] != Role.FILLER
    for phrase in range(count):
        if lengths[phrase] > MOST_TERMS:
            keys[phrase, 0] = keys[phrase, 1] = 0
    return keys
