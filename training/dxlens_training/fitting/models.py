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
from dxlens_training.network.fitting import OnProgress, fit_network, with_linear_layer
from dxlens_training.network.linear import fit_linear, further_terms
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
    candidates, paper = examples.candidates, settings.preset == "paper"
    if paper:
        vocabulary, commonest = paper_terms(candidates, counts, bigrams=True)
        ids = selected = np.array(commonest, np.int64)
        seeds = []
    else:
        ids = selected = select_features(counts, targets, examples.seeds, exclusive=exclusive)
        if candidates.prominence:
            ids = np.concatenate([selected, further_terms(counts, selected, targets.shape[1])])
        vocabulary, seeds = candidates.subset(ids), narrow_seeds(examples.seeds, ids)
    if not len(selected):
        return None
    values = value_matrix(vocabulary, counts[:, ids])
    # The selected features come first. PDD and the convolutions read only those.
    of_selected = values[:, : len(selected)] if len(ids) > len(selected) else values
    worded = np.isin(examples.codes, list(vocabulary.wording_codes.values()))

    # Each model keeps one core busy. Only the network draws random numbers.
    with ThreadPoolExecutor(1) as beside:
        pdd = beside.submit(
            fit_pdd,
            of_selected,
            targets,
            vocabulary.names[: len(selected)],
            exclusive=exclusive,
            seeds=seeds,
            settings=PAPER if paper else DEFAULT,
        )
        network = fit_network(
            of_selected,
            targets,
            examples.codes,
            seeds,
            exclusive=exclusive,
            paper=paper,
            seed=settings.seed,
            device=settings.device,
            on_progress=on_progress,
        )
    if vocabulary.prominence:
        linear = fit_linear(values, targets, vocabulary.names, settings.seed)
        network = with_linear_layer(network, *linear)
    return Models(vocabulary, ids, values, seeds, worded, pdd.result(), network)
