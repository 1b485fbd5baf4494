"""Chooses features and fits both models on some of the training notes: a fold's, or all."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from dxlens.models.multirescnn.network import MultiResCNN
from dxlens.nlp.features.vocabulary import Vocabulary
from dxlens_training.featurizing import value_matrix
from dxlens_training.fitting.settings import TrainingSettings
from dxlens_training.network.fitting import OnProgress, fit_network
from dxlens_training.pdd.fitting import FittedPdd, fit_pdd
from dxlens_training.pdd.origins import Seed
from dxlens_training.pdd.seeds import narrow_seeds
from dxlens_training.pdd.settings import DEFAULT, PAPER
from dxlens_training.selection import select_features
from dxlens_training.terms import paper_terms


@dataclass
class Examples:
    """Notes over the candidate features, their labels, and the labels' seeds from ICD wording."""

    candidates: Vocabulary
    counts: csr_matrix
    codes: Sequence[str]
    targets: NDArray[np.bool_]
    seeds: Sequence[Seed]
    exclusive: bool


@dataclass
class Models:
    """Both models before calibration, and what they trained on.

    feature_ids: the vocabulary's features among the candidates.
    worded: for each label, whether its ICD wording is a feature.
    """

    vocabulary: Vocabulary
    feature_ids: NDArray[np.int64]
    values: csr_matrix
    seeds: Sequence[Seed]
    worded: NDArray[np.bool_]
    pdd: FittedPdd
    network: MultiResCNN


def fit_models(
    examples: Examples, settings: TrainingSettings, on_progress: OnProgress
) -> Models | None:
    """None if no feature goes with a label."""
    counts, targets, exclusive = examples.counts, examples.targets, examples.exclusive
    paper = settings.preset == "paper"
    if paper:
        vocabulary, chosen = paper_terms(examples.candidates, counts, bigrams=True)
        ids, seeds = np.array(chosen), []
    else:
        ids = select_features(counts, targets, examples.seeds, exclusive=exclusive)
        vocabulary, seeds = examples.candidates.subset(ids), narrow_seeds(examples.seeds, ids)
    if not len(ids):
        return None
    values = value_matrix(vocabulary, counts[:, ids])
    worded = np.isin(examples.codes, list(vocabulary.wording_codes.values()))

    # Each model keeps one core busy. Only the network draws random numbers.
    with ThreadPoolExecutor(1) as beside:
        pdd = beside.submit(
            fit_pdd,
            values,
            targets,
            vocabulary.names,
            exclusive=exclusive,
            seeds=seeds,
            settings=PAPER if paper else DEFAULT,
        )
        network = fit_network(
            values,
            targets,
            examples.codes,
            seeds,
            exclusive=exclusive,
            paper=paper,
            seed=settings.seed,
            device=settings.device,
            on_progress=on_progress,
        )
    return Models(vocabulary, ids, values, seeds, worded, pdd.result(), network)
