"""Step 7: sparse weights, none of them negative, so that more text never weakens a code."""

import numpy as np
from numpy.typing import NDArray

from dxlens_training.pdd.bitsets import Bitsets, intersect, pack
from dxlens_training.pdd.descent import descend
from dxlens_training.pdd.residuals import Floats
from dxlens_training.pdd.seeds import Source

P = dict(seed_var=2.0, data_var=4.0, l1=0.5, l1_pow=0.25, bias_var=1.0, bias_shift=-1.0, ex_var=0.3, ex_l1=0.3, balance=1.0, hi=1.0)


def fit_weights(
    holders: Bitsets,
    conditions: NDArray[np.int32],
    label: NDArray[np.int32],
    source: NDArray[np.int8],
    targets: NDArray[np.bool_],
    exclusive: bool,
) -> tuple[Floats, Floats]:
    """The weight of each pattern toward its label, and each label's bias."""
    records, labels = targets.shape
    support = targets.sum(axis=0)
    by_label = np.ascontiguousarray(targets.T)
    everyone = pack(np.ones((1, records), bool))
    links = [np.flatnonzero(label == each) for each in range(labels)]
    seeded = source != Source.DATA
    importance = np.ones(records)
    order = (conditions >= 0).sum(axis=1)
    if exclusive:
        boost = (records / labels / np.maximum(support, 1)) ** P["balance"]
        importance = targets @ boost
        bias = np.log((support + 0.5) * boost / records)
        variance = np.where(seeded, P["seed_var"], P["ex_var"])
        sparsity = np.where(seeded, 0, P["ex_l1"])
        bias_mean, bias_variance = bias.copy(), 100.0
    else:
        bias = np.log((support + 0.5) / (records - support + 0.5))
        variance = np.where(seeded, P["seed_var"], P["data_var"])
        sparsity = np.where(seeded, 0, P["l1"] * support[label] ** P["l1_pow"])
        bias_mean, bias_variance = bias + P["bias_shift"], P["bias_var"]
    sparsity = sparsity * np.where(order > 1, P["hi"], 1)
    means = np.zeros(len(Source))
    weight, curvature = np.zeros(len(label)), np.zeros(len(label))
    odds = np.exp(bias)[:, None] * np.ones(records)
    for _ in range(30 if exclusive else 6):
        total = odds.sum(axis=0)
        for each, own in enumerate(links):
            rivals = np.maximum(total - odds[each], 1e-12 * total) if exclusive else 1.0
            odds[each] /= rivals
            fitted = np.r_[bias[each], weight[own]]
            curvature[own] = descend(
                np.vstack([everyone, intersect(holders, conditions[own])]),
                by_label[each],
                importance,
                odds[each],
                fitted,
                np.r_[bias_mean[each], means[source[own]]],
                np.r_[bias_variance, variance[own]],
                np.r_[0, sparsity[own]],
                3 if exclusive else 12,
            )[1:]
            bias[each], weight[own] = fitted[0], fitted[1:]
            odds[each] *= rivals
            total = rivals + odds[each]
        pull = np.bincount(source, (weight - means[source]) / variance, len(Source))
        certainty = np.bincount(source, curvature / (1 + curvature * variance), len(Source))
        means += np.clip(pull / (certainty + 1), -2, 2)
        means[Source.DATA] = 0
    P["means"] = means.round(2)
    if exclusive:
        bias -= np.log(boost)
    return weight, bias
