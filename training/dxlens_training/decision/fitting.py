"""Fits the decision: PDD discovers the patterns, and a sparse logistic fit weighs them."""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from dxlens.coding.decision.model import DecisionModel, Pattern
from dxlens_training.decision.examples import Example
from dxlens_training.pdd.estimators import PddClassifier

Floats = NDArray[np.float64]
Conditions = tuple[str, ...]
Scorer = Callable[[Sequence[Example]], Floats]

FOLDS = 5
MAX_ORDER = 3
# A code is suggested when it is more likely billed than not.
THRESHOLD = 0.5
# PDD's patterns overlap. This penalty halves their number at no cost in cross-validated loss.
INVERSE_PENALTY = 0.07
_RAREST = 0.005
# Multiples of a power of two add up without rounding, in any order and in any client.
WEIGHT_STEP = 1 / 64
# A lighter pattern would lengthen every answer more than it moves a probability.
MIN_WEIGHT = 0.15


def fit_decision(examples: Sequence[Example], max_order: int = MAX_ORDER) -> DecisionModel:
    found, billed = discover(examples, max_order), billed_of(examples)
    holders = holders_of(found, examples)
    rates = np.array([0.5 if each.disputed else each.billed for each in examples])
    bias, weights = _weigh(holders, rates)
    while (light := np.abs(weights) < MIN_WEIGHT).any():
        found, holders = list(compress(found, ~light)), holders[:, ~light]
        bias, weights = _weigh(holders, rates)
    patterns = [
        Pattern(conditions, on_grid(weight), int(held.sum()), int(held[billed].sum()))
        for conditions, weight, held in zip(found, weights.tolist(), holders.T, strict=True)
    ]
    patterns.sort(key=lambda each: -abs(each.weight))
    return DecisionModel(on_grid(bias), THRESHOLD, tuple(patterns))


def discover(examples: Sequence[Example], max_order: int) -> list[Conditions]:
    """Each attribute value alone, and the patterns that PDD links to being billed or not."""
    table = (
        PddClassifier(max_order=max_order).fit(table_of(examples), billed_of(examples)).pdd_.table
    )
    grown = {
        tuple(table.parts(condition)[1] for condition in table.conditions_of(pattern))
        for pattern in range(len(table))
    }
    single = {(value,) for example in examples for value in example.attributes if value}
    return sorted(grown | single)


def cross_validate(
    fit: Callable[[Sequence[Example]], Scorer], examples: Sequence[Example]
) -> Floats:
    """Each example's score from a fit that saw no candidate of its encounter."""
    _, encounters = np.unique([example.encounter for example in examples], return_inverse=True)
    scores = np.zeros(len(examples))
    for fold in range(FOLDS):
        held = encounters % FOLDS == fold
        score = fit(list(compress(examples, ~held)))
        scores[held] = score(list(compress(examples, held)))
    return scores


def holders_of(patterns: Sequence[Conditions], examples: Sequence[Example]) -> NDArray[np.bool_]:
    """Shape (examples, patterns)."""
    values = (set(example.attributes) for example in examples)
    return np.array([[held.issuperset(each) for each in patterns] for held in values], bool)


def log_odds(model: DecisionModel, examples: Sequence[Example]) -> Floats:
    return np.array([model.log_odds(example.attributes) for example in examples])


def table_of(examples: Sequence[Example]) -> pd.DataFrame:
    return pd.DataFrame([example.attributes for example in examples])


def billed_of(examples: Sequence[Example]) -> NDArray[np.bool_]:
    return np.array([example.billed for example in examples], bool)


def on_grid(weight: float) -> float:
    return round(weight / WEIGHT_STEP) * WEIGHT_STEP


def _weigh(holders: NDArray[np.bool_], rates: Floats) -> tuple[float, Floats]:
    """The bias and the weights. A common pattern pays more, as it lengthens more answers."""
    scales = np.maximum(holders.mean(axis=0), _RAREST) ** -0.5
    # liblinear penalises the bias too, unless its column is scaled up.
    fitted = LogisticRegression(
        C=INVERSE_PENALTY, l1_ratio=1, solver="liblinear", intercept_scaling=20, random_state=0
    ).fit(
        np.tile(holders * scales, (2, 1)),
        np.repeat([True, False], len(rates)),
        sample_weight=np.append(rates, 1 - rates),
    )
    return fitted.intercept_.item(), fitted.coef_[0] * scales
