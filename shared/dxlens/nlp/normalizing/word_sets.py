"""Sets of words, as the hashes that tokens have."""

from functools import cache

from dxlens.nlp.tokenizer.tokenizer import tokenize


@cache
def hashes_of(words: str) -> tuple[int, ...]:
    return tuple(tokenize(words).hashes.tolist())


@cache
def set_of(words: str) -> frozenset[int]:
    return frozenset(hashes_of(words))
