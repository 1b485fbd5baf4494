"""Step 7: sparse weights, none of them negative, so that more text never weakens a code."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dxlens_training.pdd.bitsets import Bitsets, count, intersect, pack
from dxlens_training.pdd.descent import descend
from dxlens_training.pdd.origins import NAMING_ORIGINS, Origin
from dxlens_training.pdd.residuals import Floats, residual

COUNTED_PATTERNS = 10


class Prior(NamedTuple):
    """What is expected before fitting. Its constants were chosen on folds of training data.

    mean, variance, sparsity, shares_mean: by pattern. Where `shares_mean`, the mean is learned,
        as one number for the origin over all labels.
    bias, bias_variance: by label, and for all labels.
    """

    mean: Floats
    variance: Floats
    sparsity: Floats
    shares_mean: NDArray[np.bool_]
    bias: Floats
    bias_variance: float


def fit_weights(
    holders: Bitsets,
    conditions: NDArray[np.int32],
    label: NDArray[np.int32],
    origin: NDArray[np.int8],
    targets: NDArray[np.bool_],
    exclusive: bool,
) -> tuple[Floats, Floats]:
    """The weight of each pattern toward its label, and each label's bias.

    holders: by attribute value. conditions, label, origin: by pattern.
    """
    carriers = np.ascontiguousarray(targets.T)
    labels, records = carriers.shape
    everyone = pack(np.ones((1, records), bool))
    patterns_of = [np.flatnonzero(label == each) for each in range(labels)]
    evidence = np.empty(len(label))
    for carrying, own in zip(carriers, patterns_of, strict=True):
        evidence[own] = _log_likelihood_ratio(intersect(holders, conditions[own]), carrying)
    single = (conditions >= 0).sum(axis=1) == 1
    prior = _prior(evidence, single, label, origin, carriers, exclusive)

    weight, curvature, bias = np.zeros(len(label)), np.zeros(len(label)), prior.bias.copy()
    mean = prior.mean.copy()
    odds = np.exp(bias)[:, None] * np.ones(records)
    # Exclusive labels change each other's odds, so each is fitted briefly, and many times.
    rounds, passes = (30, 3) if exclusive else (6, 12)
    for _ in range(rounds):
        total = odds.sum(axis=0)
        for each, own in enumerate(patterns_of):
            other_odds = np.maximum(total - odds[each], 1e-12 * total) if exclusive else 1.0
            odds[each] /= other_odds
            fitted = np.append(bias[each], weight[own])
            curvature[own] = descend(
                np.vstack([everyone, intersect(holders, conditions[own])]),
                carriers[each],
                odds[each],
                fitted,
                np.append(prior.bias[each], mean[own]),
                np.append(prior.bias_variance, prior.variance[own]),
                np.append(0.0, prior.sparsity[own]),
                passes,
            )[1:]
            bias[each], weight[own] = fitted[0], fitted[1:]
            odds[each] *= other_odds
            total = other_odds + odds[each]
        for kind in NAMING_ORIGINS:
            # A seed that no record holds says nothing of the mean, and follows it.
            sharing = prior.shares_mean & (origin == kind)
            seen = sharing & (curvature > 0)
            mean[sharing] += _step_of_mean(
                weight[seen], mean[seen], prior.variance[seen], curvature[seen]
            )
    return weight, bias


def unit_weights(
    holders: Bitsets,
    conditions: NDArray[np.int32],
    label: NDArray[np.int32],
    targets: NDArray[np.bool_],
) -> Floats:
    """The paper's rule: a weight of 1 for each pattern that counts, and 0 for the others.

    Only each label's strongest patterns count, or the label with the most would nearly always win.
    """
    weight = np.zeros(len(label))
    for each, carrying in enumerate(targets.T):
        own = np.flatnonzero(label == each)
        held = intersect(holders, conditions[own])
        strength = residual(count(held & pack(carrying)), count(held), carrying.sum(), len(targets))
        weight[own[np.argsort(-strength, stable=True)[:COUNTED_PATTERNS]]] = 1
    return weight


def _log_likelihood_ratio(held: Bitsets, carrying: NDArray[np.bool_]) -> Floats:
    """How much likelier each pattern is with the label than without it."""
    inside, support = count(held & pack(carrying)), carrying.sum()
    outside, others = count(held) - inside, len(carrying) - support
    return np.maximum(np.log((inside + 1) / (support + 2) * (others + 2) / (outside + 1)), 0.1)


def _prior(
    evidence: Floats,
    single: NDArray[np.bool_],
    label: NDArray[np.int32],
    origin: NDArray[np.int8],
    carriers: NDArray[np.bool_],
    exclusive: bool,
) -> Prior:
    """The L1 penalty is lower for a more specific pattern, and higher for a commoner label."""
    support = carriers.sum(axis=1)
    share = (support + 0.5) / (carriers.shape[1] + 1)
    naming = np.isin(origin, NAMING_ORIGINS)
    relative_weakness = evidence.sum() / max(len(evidence), 1) / evidence
    penalty = support[label] ** 0.35 * np.select([naming, origin == Origin.DATA], [0, 1], 0.3)
    if exclusive:
        # With one label a note, many terms each get a small weight, as in naive Bayes.
        mean = 0.15 * evidence * single
        variance = np.where(naming, 4, 0.3)
        sparsity = 0.09 * penalty * relative_weakness**2 * np.where(single, 1, 2)
        return Prior(mean, variance, sparsity, naming, np.log(share), 100.0)
    # A code is named in a few words, and without them it is rarer than its base rate.
    bias = np.log(share / (1 - share)) - 1
    variance = np.where(naming, 4.0, 9.0)
    return Prior(
        np.zeros(len(label)), variance, 0.5 * penalty * relative_weakness, naming, bias, 1.0
    )


def _step_of_mean(weight: Floats, mean: Floats, variance: Floats, curvature: Floats) -> float:
    """Newton's step for a shared mean, allowing for the weights that will follow it."""
    certainty = np.where(weight > 0, curvature / (1 + curvature * variance), 1 / variance)
    return float(np.clip(((weight - mean) / variance).sum() / (certainty.sum() + 1), -2, 2))
