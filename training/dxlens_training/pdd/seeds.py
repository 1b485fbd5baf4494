"""Patterns that ICD's wording proposes for each code, before any record is seen."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from dxlens.kernels.hashing import joined
from dxlens.nlp.features.vocabulary import Vocabulary
from dxlens.nlp.tokenizer.tokenizer import tokenize
from dxlens.terminology.code_set import CodeSet
from dxlens_training.icd.code_wording import wording_of
from dxlens_training.pdd.origins import NAMING_ORIGINS, Origin, Seed

MAX_PHRASE_WORDS = 4
# Shorter words are mostly abbreviations, which only the lexicon reads with their capitals.
MIN_WORD_LETTERS = 4

# What ICD writes and a clinician does not.
_FORMALITIES = """other unspecified specified elsewhere classified otherwise nos nec not with due as
site part initial encounter personal presence status"""
_ASIDE = re.compile(r"\([^)]*\)|\[[^]]*\]|\b(without|except)\b.*")


def find_seeds(vocabulary: Vocabulary, code_set: CodeSet, codes: Sequence[str]) -> list[Seed]:
    if code_set.icd_version is None:
        return []
    by_category: dict[str, dict[int, str]] = {}
    for feature, code in vocabulary.wording_codes.items():
        by_category.setdefault(code.partition(".")[0], {})[feature] = code
    formalities = set(tokenize(_FORMALITIES).hashes.tolist())
    seeds = []
    for label, code in enumerate(codes):
        origins: dict[tuple[int, ...], Origin] = {
            (feature,): Origin.WORDING if worded == code else Origin.RELATIVE
            for feature, worded in by_category.get(code.partition(".")[0], {}).items()
        }
        for phrase in wording_of(code_set, code):
            for features, origin in _from_phrase(phrase, vocabulary, formalities):
                origins[features] = max(origin, origins.get(features, origin))
        # Where "hypertension" names the code, "benign" and "hypertension" together add nothing.
        naming = [set(each) for each, origin in origins.items() if origin in NAMING_ORIGINS]
        seeds += [
            Seed(label, features, origin)
            for features, origin in origins.items()
            if not any(shorter < set(features) for shorter in naming)
        ]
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
) -> Iterator[tuple[tuple[int, ...], Origin]]:
    # What follows "without" is what the code does not have, and brackets hold optional words.
    tokens = tokenize(_ASIDE.sub(" ", phrase))
    hashes, known = tokens.hashes.tolist(), vocabulary.ids_by_hash
    letters = dict(zip(hashes, (tokens.ends - tokens.starts).tolist(), strict=True))
    words = {word for word in hashes if word in known and word not in formalities}
    terms = set(words)
    parts = {word for word in words if letters[word] >= MIN_WORD_LETTERS}
    for first, second in pairwise(hashes):
        bigram = joined(first, second)
        if bigram in known and words & {first, second}:
            parts.add(bigram)
            # The B of hepatitis B and the 2 of type 2 mean nothing elsewhere in a note.
            if letters[second] == 1:
                terms = terms - {first, second} | {bigram}
    yield from (((known[term],), Origin.PART) for term in sorted(parts))
    if 1 < len(terms) <= MAX_PHRASE_WORDS or (len(terms) == 1 and terms <= parts):
        features = tuple(sorted(known[term] for term in terms))
        yield features, Origin.TERM if len(features) == 1 else Origin.WORDS
