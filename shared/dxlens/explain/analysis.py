"""Attributions and their faithfulness for one row of features, on any torch module."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from dxlens.api.explanations import Curves, Faithfulness, MethodName
from dxlens.explain.attribution import LogOdds, attribute
from dxlens.explain.background import Background
from dxlens.explain.faithfulness import FaithfulnessScorer, draw_noise, mean_scores, random_rankings
from dxlens.explain.options import Options


class MethodAnalysis(NamedTuple):
    """ranking: the columns by falling score, so evidence for the label comes first.

    by_cutoff: comprehensiveness, sufficiency and sensitivity for each top k%, shape (3, 5).
    """

    scores: NDArray[np.float32]
    ranking: NDArray[np.int64]
    faithfulness: Faithfulness
    curves: Curves
    by_cutoff: NDArray[np.float64]


class Analysis(NamedTuple):
    probability: float
    random: Faithfulness
    methods: dict[MethodName, MethodAnalysis]


def log_odds_of(module: Callable[[Tensor], Tensor], label: int, exclusive: bool) -> LogOdds:
    """One label's log-odds from a module that maps (rows, features) to (rows, labels) logits."""

    def log_odds(rows: Tensor) -> Tensor:
        logits = module(rows)
        if not exclusive:
            return logits[:, label]
        others = torch.cat([logits[:, :label], logits[:, label + 1 :]], dim=1)
        return logits[:, label] - others.logsumexp(dim=1)

    return log_odds


def analyse(
    log_odds: LogOdds, values: NDArray[np.float32], background: Background, options: Options
) -> Analysis:
    """The top k% is of the columns given: the features that a note holds, or all of them."""
    row, rows = torch.tensor(values), torch.tensor(background.rows)
    scorer = FaithfulnessScorer(
        log_odds, row, draw_noise(torch.tensor(background.spread), options.seed)
    )
    methods = {}
    for method in options.methods:
        scores = attribute(method, log_odds, row, rows, options).detach()
        ranking = scores.argsort(descending=True, stable=True)
        by_cutoff = scorer.by_cutoff(ranking[None])
        methods[method] = MethodAnalysis(
            scores.numpy(),
            ranking.numpy(),
            mean_scores(by_cutoff),
            scorer.curves(ranking),
            by_cutoff,
        )
    random = mean_scores(scorer.by_cutoff(random_rankings(len(row), options.seed)))
    return Analysis(scorer.probability, random, methods)
