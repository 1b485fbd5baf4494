"""The three attribution methods on a sample of each code's test notes: Table 3, Figures 3 and 4."""

import time

import msgspec
import numpy as np
import torch

from dxlens.api.explanations import METHOD_TITLES, METHODS, Faithfulness
from dxlens.explain.analysis import analyse, log_odds_of
from dxlens.explain.attribution import attribute
from dxlens.explain.background import Background
from dxlens.explain.options import Options
from dxlens_training.study.cohort import Cohort
from dxlens_training.study.features import FeatureSet
from dxlens_training.study.networks import build_network
from dxlens_training.study.settings import StudySettings

CRITERIA = Faithfulness.__struct_fields__
RANKINGS = [*(METHOD_TITLES[method] for method in METHODS), "Random ranking"]
_TIMED_NOTES = 3


class Explained(msgspec.Struct):
    """One code's sample.

    notes: their places in the test split.
    faithfulness: (notes, rankings, criteria). The methods come first and a random ranking last.
    scores: the mean attributions, (methods, features).
    absent: whether most of each score comes from notes that lack the feature.
    curves: the means, (methods, criteria, windows).
    seconds: CPU time a note, for each method.
    """

    notes: np.ndarray
    faithfulness: np.ndarray
    scores: np.ndarray
    absent: np.ndarray
    curves: np.ndarray
    seconds: np.ndarray


def explain_code(
    label: int,
    weights: dict[str, np.ndarray],
    features: FeatureSet,
    cohort: Cohort,
    settings: StudySettings,
) -> Explained:
    """Explain MultiResCNN's probability of the code, on test notes that carry it."""
    network = build_network("multirescnn", len(features.names), len(cohort.codes), settings.shape)
    network.load_state_dict({key: torch.from_numpy(array) for key, array in weights.items()})
    network.requires_grad_(False).eval().to(settings.device)
    log_odds = log_odds_of(lambda x: network(x.to(settings.device)).cpu(), label, exclusive=True)
    background = Background.fit(features.values["train"], settings.seed)
    generator = np.random.default_rng([settings.seed, label])
    carriers = np.flatnonzero(cohort.targets["test"][:, label])
    notes = generator.permutation(carriers)[: settings.explained]
    rows = features.values["test"][notes].toarray()

    faithfulness, scores, curves = [], [], []
    for row in rows:
        # Each note gets its own noise and random rankings, so that their luck averages out.
        analysis = analyse(log_odds, row, background, Options(seed=int(generator.integers(2**32))))
        results = [analysis.methods[method] for method in METHODS]
        judged = [*(result.faithfulness for result in results), analysis.random]
        faithfulness.append([msgspec.structs.astuple(each) for each in judged])
        scores.append([result.scores for result in results])
        curves.append([msgspec.structs.astuple(result.curves) for result in results])

    timed, seconds = torch.from_numpy(rows[:_TIMED_NOTES]), []
    for method in METHODS:
        started = time.process_time()
        for values in timed:
            attribute(method, log_odds, values, torch.from_numpy(background.rows), Options())
        seconds.append((time.process_time() - started) / len(timed))
    absent = (np.array(scores) * np.where(rows, -1, 1)[:, None]).sum(axis=0) > 0
    mean_scores, mean_curves = np.mean(scores, axis=0), np.mean(curves, axis=0)
    return Explained(
        notes, np.array(faithfulness), mean_scores, absent, mean_curves, np.array(seconds)
    )
