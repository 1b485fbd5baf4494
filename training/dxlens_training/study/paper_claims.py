"""The paper's claims, each put as a difference that the test notes can confirm or refute."""

from typing import NamedTuple

import numpy as np

from dxlens.api.explanations import METHODS
from dxlens.models.blend import Floats
from dxlens_training.evaluation.metrics import Bootstrap, Estimate, estimate, ratio
from dxlens_training.study.attributions import CRITERIA
from dxlens_training.study.features import PAPER_SETS
from dxlens_training.study.networks import NETWORKS
from dxlens_training.study.run import Study

# "Comparable" is taken to mean no more than this far behind in balanced accuracy.
COMPARABLE = 0.05
_BASELINES = (*NETWORKS, "svm", "forest")


class Claim(NamedTuple):
    """It holds if the difference that `measure` describes is above `bar`."""

    claim: str
    measure: str
    difference: Estimate
    bar: float = 0.0

    @property
    def verdict(self) -> str:
        if self.difference.low > self.bar:
            return "Held"
        return "Did not hold" if self.difference.high < self.bar else "Undecided"


def judge_claims(study: Study) -> list[Claim]:
    """Every model meets the same resamples of the patients, so the intervals are paired."""

    def balanced(sets: tuple[str, ...], models: tuple[str, ...]) -> Floats:
        """(sets, models, resamples)"""
        return np.array([[study.metrics[s, model].balanced for model in models] for s in sets])

    def mean(sets: tuple[str, ...], *models: str) -> Floats:
        return balanced(sets, models).mean(axis=(0, 1))

    def lead(model: str, rivals: tuple[str, ...]) -> Estimate:
        # The rival is chosen once, on the sample: the best of each resample would be too good.
        rival = max(rivals, key=lambda name: mean(PAPER_SETS, name)[0])
        return estimate(mean(PAPER_SETS, model) - mean(PAPER_SETS, rival))

    bigrams, tf_idf = ("bigrams",), ("unigrams", "bigrams")
    return [
        Claim(
            "Without labels, PDD is comparable to supervised networks",
            f"PDD with no labels in discovery, less the networks' mean, on bigrams; "
            f"up to {COMPARABLE} behind is comparable",
            estimate(mean(bigrams, "pdd_unguided") - mean(bigrams, *NETWORKS)),
            -COMPARABLE,
        ),
        Claim(
            "PDD has the highest balanced accuracy",
            "The paper's rule, less the best other model, over the paper's three feature sets",
            lead("pdd_count", _BASELINES),
        ),
        Claim(
            "Bigrams make PDD better",
            "The paper's rule on bigrams, less the same on unigrams",
            estimate(mean(bigrams, "pdd_count") - mean(("unigrams",), "pdd_count")),
        ),
        Claim(
            "TF-IDF serves the networks better than topics",
            "The networks' mean on the two TF-IDF sets, less that on topics",
            estimate(mean(tf_idf, *NETWORKS) - mean(("topics",), *NETWORKS)),
        ),
        Claim(
            "MultiResCNN is the best network",
            "MultiResCNN, less the best other network, over the paper's three feature sets",
            lead("multirescnn", tuple(name for name in NETWORKS if name != "multirescnn")),
        ),
        *(
            Claim(
                f"Integrated Gradients is the least faithful, by {criterion}",
                "How much better the other two methods score on average, in probability",
                _ahead_of_integrated_gradients(study, criterion),
            )
            for criterion in CRITERIA
        ),
    ]


def _ahead_of_integrated_gradients(study: Study, criterion: str) -> Estimate:
    """Each code weighs the same, as in the paper's Table 3."""
    samples = list(study.explained.values())
    scores = np.vstack([each.faithfulness[..., CRITERIA.index(criterion)] for each in samples])
    others = [METHODS.index("feature_permutation"), METHODS.index("gradient_shap")]
    differences = scores[:, others].mean(axis=1) - scores[:, METHODS.index("integrated_gradients")]
    if criterion == "sufficiency":
        differences = -differences
    weights = np.concatenate([np.full(len(each.notes), 1 / len(each.notes)) for each in samples])
    test = study.cohort.records["test"]
    bootstrap = Bootstrap([test[note].patient for each in samples for note in each.notes])
    return estimate(ratio(*bootstrap.totals(np.column_stack([differences * weights, weights])).T))
