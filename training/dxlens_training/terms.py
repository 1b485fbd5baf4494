"""The candidate features of a corpus, and the paper's 250."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from dxlens.nlp.features.featurizer import Featurizer, stands_for
from dxlens.nlp.features.vocabulary import Vocabulary
from dxlens.nlp.lexicon.lexicon import Lexicon
from dxlens.nlp.tokenizer.tokenizer import Tokens, tokenize, words
from dxlens.terminology.code_set import CodeSet
from dxlens_training.featurizing import Advance, count_matrix
from dxlens_training.icd.code_wording import wording_of
from dxlens_training.parallel import map_texts
from dxlens_training.term_census import TermCensus

# A rarer term may be a name or a number that points to a patient.
SEVERAL_PATIENTS = 3
MAX_TERMS = 100_000
# Enough notes to find that many of the commonest terms. It bounds the census's memory.
SAMPLED_NOTES = 12_000
PAPER_TERMS = 250


def count_terms(
    texts: Sequence[str],
    patients: Sequence[str],
    code_set: CodeSet,
    lexicon: Lexicon,
    labels: Sequence[str],
    *,
    all_mentions: bool,
    prominence: bool = False,
    tables_dir: Path | None = None,
    advance: Advance = int,
) -> tuple[Vocabulary, csr_matrix]:
    """The candidate features, and how often each note holds them (uint8).

    A term is a candidate if it occurs for several patients or in a label's ICD wording. So is the
    wording of each label, and of any other code that is named for several patients.
    `prominence` is that of `Vocabulary`. `advance` is called twice for each note.
    """
    census = TermCensus()
    coded = labels if code_set.icd_version else []
    for label in coded:
        for phrase in wording_of(code_set, label):
            census.add(phrase, tokenize(phrase), patient=-1, weight=len(texts) + SEVERAL_PATIENTS)

    counted_as = stands_for(code_set)

    def read(text: str) -> tuple[Tokens, NDArray[np.int32]]:
        tokens = tokenize(text)
        targets = lexicon.find(tokens)["target"]
        return tokens, counted_as[targets[targets >= 0]]

    sample = _sample(texts, patients)
    for _ in range(len(texts) - len(sample)):
        advance()
    holders, last_holder = np.zeros(len(code_set), np.int32), np.full(len(code_set), -1)
    readings = map_texts(read, list(sample))
    for (text, patient), (tokens, named) in zip(sample.items(), readings, strict=True):
        census.add(text, tokens, patient)
        holders[named] += last_holder[named] != patient
        last_holder[named] = patient
        advance()

    common = {code_set.code(at) for at in np.flatnonzero(holders >= SEVERAL_PATIENTS).tolist()}
    terms = census.vocabulary(SEVERAL_PATIENTS, MAX_TERMS)
    del census
    vocabulary = terms.with_wording_of(sorted(common.union(coded)))
    vocabulary.prominence = prominence
    featurizer = Featurizer.build(vocabulary, code_set, lexicon, tables_dir)
    return vocabulary, count_matrix(featurizer, texts, all_mentions, advance)


def _sample(texts: Sequence[str], patients: Sequence[str]) -> dict[str, int]:
    """Evenly spread notes with their patients' numbers, one patient after another."""
    numbers = np.unique(np.asarray(patients), return_inverse=True)[1]
    sample: dict[str, int] = {}
    for place, note in enumerate(np.argsort(numbers, kind="stable").tolist()):
        if place * SAMPLED_NOTES % len(texts) < SAMPLED_NOTES:
            # A copy of a note is no second patient, whatever its row says.
            sample.setdefault(texts[note], int(numbers[note]))
    return sample


def paper_terms(
    candidates: Vocabulary, counts: csr_matrix, *, bigrams: bool, size: int = PAPER_TERMS
) -> tuple[Vocabulary, list[int]]:
    """The commonest terms that hold no stop word or number, valued by TF-IDF, and their ids among
    the candidates. The weights are those of scikit-learn's TfidfVectorizer."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    totals = np.zeros(len(candidates), np.int64)
    np.add.at(totals, counts.indices, counts.data)
    ids: list[int] = []
    for feature in np.argsort(-totals, kind="stable").tolist():
        if len(ids) == size or not totals[feature]:
            break
        parts = words(candidates.names[feature])
        plain = not any(part in ENGLISH_STOP_WORDS or part.isdigit() for part in parts)
        if plain and len(parts) <= 1 + bigrams and feature not in candidates.wording_codes:
            ids.append(feature)
    ids.sort()
    terms = candidates.subset(ids)
    idf = np.log((1 + counts.shape[0]) / (1 + counts[:, ids].getnnz(axis=0))) + 1
    return Vocabulary(terms.names, terms.hashes, {}, idf), ids
