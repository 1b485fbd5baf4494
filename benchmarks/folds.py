"""A corpus made ready for cross-validation, as `dxlens train` would read it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

from dxlens.nlp.lexicon.lexicon import Lexicon
from dxlens.terminology.code_set import CodeSet, code_set_of
from dxlens_training.corpora import CorpusOptions, load_corpus
from dxlens_training.corpora.corpus import Split
from dxlens_training.fitting.models import Examples
from dxlens_training.pdd.seeds import find_seeds
from dxlens_training.targets import label_matrix
from dxlens_training.terms import count_terms

FOLDS = 5


class Folded(NamedTuple):
    """`held` says which notes each fold holds out. The candidate terms are counted on all."""

    texts: list[str]
    examples: Examples
    held: list[NDArray[np.bool_]]
    code_set: CodeSet
    all_mentions: bool


def fold(path: Path, splits: Sequence[Split], top: int | None = None, seed: int = 0) -> Folded:
    corpus = load_corpus(path, CorpusOptions(top=top))
    records, codes = corpus.part(*splits), list(corpus.label_counts())
    texts, patients = [each.text for each in records], [each.patient for each in records]
    targets = label_matrix([each.labels for each in records], codes).toarray()
    code_set, all_mentions = code_set_of(corpus.icd_version, codes), corpus.labels_every_mention
    candidates, counts = count_terms(
        texts,
        patients,
        code_set,
        Lexicon.build(code_set),
        codes,
        all_mentions=all_mentions,
        prominence=corpus.sorts_notes,
    )
    seeds = find_seeds(candidates, code_set, codes)
    kind = StratifiedGroupKFold if corpus.exclusive else GroupKFold
    parts = kind(FOLDS, shuffle=True, random_state=seed).split(
        texts, targets.argmax(axis=1), patients
    )
    held = [np.isin(np.arange(len(texts)), notes) for _, notes in parts]
    examples = Examples(candidates, counts, codes, targets, seeds, corpus.exclusive)
    return Folded(texts, examples, held, code_set, all_mentions)
