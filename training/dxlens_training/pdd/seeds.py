"""Patterns that ICD's wording proposes for each code, before any record is seen."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from dxlens.codes.code_set import CodeSet
from dxlens.features.vocabulary import Vocabulary
from dxlens.text.hashing import joined
from dxlens.text.tokenizer import tokenize
from dxlens_training.icd import wording_of

MAX_PHRASE_WORDS = 4
# Shorter words are mostly abbreviations, which only the lexicon reads with their capitals.
MIN_WORD_LETTERS = 4

# What ICD writes and a clinician does not.
_FORMALITIES = """other unspecified specified elsewhere classified otherwise with without from that
site sites part parts type initial encounter disorder disease condition personal presence status"""


class Source(IntEnum):
    """Where a pattern came from. Of two that propose one pattern, the later counts."""

    DATA = 0
    PART = 1  # One word or bigram of a longer phrase.
    RELATIVE = 2  # The wording of another code of its category.
    WORDING = 3  # The code's own wording, as the lexicon finds it.
    TERM = 4  # A phrase of one word, even inside a longer phrase.
    WORDS = 5  # All the words of a phrase, anywhere in the note.


# These name the whole diagnosis, so they start from a weight that all codes share. The others
# must earn theirs from the code's own records.
NAMING_SOURCES = (Source.WORDING, Source.TERM, Source.WORDS)


class Seed(NamedTuple):
    """A pattern of present features, ascending, and the label that it is proposed for."""

    label: int
    features: tuple[int, ...]
    source: Source


def find_seeds(vocabulary: Vocabulary, code_set: CodeSet, codes: Sequence[str]) -> list[Seed]:
    if code_set.icd_version is None:
        return []
    by_category: dict[str, dict[int, str]] = {}
    for feature, code in vocabulary.wording_codes.items():
        by_category.setdefault(code.partition(".")[0], {})[feature] = code
    formalities = set(tokenize(_FORMALITIES).hashes.tolist())
    seeds = []
    for label, code in enumerate(codes):
        sources: dict[tuple[int, ...], Source] = {
            (feature,): Source.WORDING if worded == code else Source.RELATIVE
            for feature, worded in by_category.get(code.partition(".")[0], {}).items()
        }
        for phrase in wording_of(code_set, code):
            for features, source in _from_phrase(phrase, vocabulary, formalities):
                sources[features] = max(source, sources.get(features, source))
        seeds += [Seed(label, features, source) for features, source in sources.items()]
    return seeds


def narrow_seeds(seeds: Iterable[Seed], ids: Iterable[int]) -> list[Seed]:
    """The seeds that `vocabulary.subset(ids)` can express, renumbered for it."""
    renumbered = {int(old): new for new, old in enumerate(ids)}
    return [
        seed._replace(features=tuple(sorted(renumbered[old] for old in seed.features)))
        for seed in seeds
        if all(old in renumbered for old in seed.features)
    ]


def _from_phrase(
    phrase: str, vocabulary: Vocabulary, formalities: set[int]
) -> Iterator[tuple[tuple[int, ...], Source]]:
    # What follows "without" is what the code does not have, and brackets hold optional words.
    tokens = tokenize(phrase.partition(" without ")[0].partition(" (")[0].partition(" [")[0])
    hashes, known = tokens.hashes.tolist(), vocabulary.ids_by_hash
    telling = [
        word
        for word, letters in zip(hashes, (tokens.ends - tokens.starts).tolist(), strict=True)
        if letters >= MIN_WORD_LETTERS and word not in formalities
    ]
    bigrams = [joined(*pair) for pair in pairwise(hashes) if not formalities.issuperset(pair)]
    yield from (((known[term],), Source.PART) for term in telling + bigrams if term in known)
    features = tuple(sorted({known[word] for word in telling if word in known}))
    if 0 < len(features) == len(set(telling)) <= MAX_PHRASE_WORDS:
        yield features, Source.TERM if len(features) == 1 else Source.WORDS
