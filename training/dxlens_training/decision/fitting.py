"""Fits the decision with PDD, and calibrates it on folds that keep each encounter whole."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from dxlens.coding.decision.model import DecisionModel, Pattern
from dxlens_training.decision.examples import Example
from dxlens_training.pdd.estimators import PddClassifier

Floats = NDArray[np.float64]
Scorer = Callable[[Sequence[Example]], Floats]

FOLDS = 5
MAX_ORDER = 3
# A code is suggested when it is more likely billed than not.
THRESHOLD = 0.5
# Multiples of a power of two add up without rounding, in any order and in any client.
WEIGHT_STEP = 1 / 64
# A lighter pattern would lengthen every answer more than it moves a probability.
MIN_WEIGHT = 0.1


def fit_decision(examples: Sequence[Example], max_order: int = MAX_ORDER) -> DecisionModel:
    """The scale of the weights comes from candidates that the fit did not see."""

    def fit(training: Sequence[Example]) -> Scorer:
        model = discover(training, max_order)
        return lambda held: log_odds(model, held)

    held_out, billed = cross_validate(fit, examples), billed_of(examples)
    platt = LogisticRegression(C=100).fit(held_out[:, None], billed)
    scale, shift = platt.coef_.item(), platt.intercept_.item()
    raw = discover(examples, max_order)
    return DecisionModel(
        bias=on_grid(scale * raw.bias + shift),
        threshold=THRESHOLD,
        patterns=tuple(
            Pattern(each.conditions, on_grid(scale * each.weight), each.support, each.billed)
            for each in raw.patterns
        ),
    )


def cross_validate(
    fit: Callable[[Sequence[Example]], Scorer], examples: Sequence[Example]
) -> Floats:
    """Each example's score from a fit that saw no candidate of its encounter."""
    _, encounters = np.unique([example.encounter for example in examples], return_inverse=True)
    scores = np.zeros(len(examples))
    for fold in range(FOLDS):
        held = encounters % FOLDS == fold
        score = fit([examples[at] for at in np.flatnonzero(~held)])
        scores[held] = score([examples[at] for at in np.flatnonzero(held)])
    return scores


def log_odds(model: DecisionModel, examples: Sequence[Example]) -> Floats:
    return np.array([model.log_odds(example.attributes) for example in examples])


def table_of(examples: Sequence[Example]) -> pd.DataFrame:
    return pd.DataFrame([example.attributes for example in examples])


def billed_of(examples: Sequence[Example]) -> NDArray[np.bool_]:
    return np.array([example.billed for example in examples], bool)


def on_grid(weight: float) -> float:
    return round(weight / WEIGHT_STEP) * WEIGHT_STEP


def discover(examples: Sequence[Example], max_order: int) -> DecisionModel:
    """PDD weighs patterns toward "billed" and toward "not billed": their difference is the odds."""
    cells, billed = table_of(examples), billed_of(examples)
    pdd = PddClassifier(max_order=max_order).fit(cells, billed).pdd_
    table = pdd.table
    weights: dict[int, float] = defaultdict(float)
    for pattern, label, weight in zip(
        table.link_pattern.tolist(), table.link_label.tolist(), table.weight.tolist(), strict=True
    ):
        weights[pattern] += weight if label else -weight
    holders = pdd.matches(pdd.values).toarray()
    patterns = [
        Pattern(
            tuple(table.parts(condition)[1] for condition in table.conditions_of(pattern)),
            weight,
            support=int(holders[:, pattern].sum()),
            billed=int(holders[billed, pattern].sum()),
        )
        for pattern, weight in weights.items()
        if abs(weight) >= MIN_WEIGHT
    ]
    patterns.sort(key=lambda each: -abs(each.weight))
    return DecisionModel(float(table.bias[1] - table.bias[0]), THRESHOLD, tuple(patterns))
