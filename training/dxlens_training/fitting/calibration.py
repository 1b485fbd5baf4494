"""Calibration, the blend and the thresholds, all fitted on notes that a fold's models never saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import logsumexp

from dxlens.blend import Blend, Floats, to_probabilities

# As many notes' worth of belief that the logits are right as they are. It matters on tiny corpora.
_PRIOR = 1.0
_LEAST_SCALE = 0.05
_THRESHOLDS = np.linspace(0.05, 0.8, 31)
_BALANCES = np.linspace(0, 1.25, 6)


@dataclass
class HeldOut:
    """One fold's held-out notes. `truth` and the logits are (notes, labels).

    notes, labels: which of the training notes and of the final labels these are.
    support: each label's notes among those that the fold trained on.
    worded: whether ICD's wording of the label is a feature.
    """

    notes: NDArray[np.int64]
    labels: NDArray[np.int64]
    truth: NDArray[np.bool_]
    pdd: Floats
    network: Floats
    support: NDArray[np.int64]
    worded: NDArray[np.bool_]


class Scaling(NamedTuple):
    """For each label, logit = the sum over models of scale * its logit, plus shift."""

    scales: Floats
    shifts: Floats

    def apply(self, *logits: Floats) -> Floats:
        return sum((s * z for s, z in zip(self.scales, logits, strict=True)), self.shifts)


class Calibration(NamedTuple):
    """`pdd` and `network` are to be folded into the models. `blend` takes their logits after that."""

    pdd: Scaling
    network: Scaling
    blend: Blend


def calibrate(
    folds: Sequence[HeldOut], support: NDArray[np.int64], worded: NDArray[np.bool_], exclusive: bool
) -> Calibration:
    """Calibrate models that trained on `support` notes of each label, going by the folds' models.

    A rare label has too few notes for a calibration of its own. So scales and shifts are smooth
    functions of what is known of a label, and all labels share the coefficients.
    """
    traits = [_traits(fold.support, fold.worded, exclusive) for fold in folds]
    final_traits = _traits(support, worded, exclusive)
    scalings, thresholds = [], []
    for models in (["pdd"], ["network"], ["pdd", "network"]):
        logits = [[getattr(fold, model) for model in models] for fold in folds]
        coefficients = _fit(folds, logits, traits, (len(models) + 1, len(final_traits)), exclusive)
        probabilities = [
            to_probabilities(_scaling(coefficients, own).apply(*scores), exclusive)
            for scores, own in zip(logits, traits, strict=True)
        ]
        scalings.append(_scaling(coefficients, final_traits))
        choose = _balanced_thresholds if exclusive else _best_thresholds
        thresholds.append(choose(folds, probabilities, support))
    pdd, network, both = scalings
    pdd_weights, network_weights = both.scales / np.vstack([pdd.scales, network.scales])
    shifts = both.shifts - pdd_weights * pdd.shifts - network_weights * network.shifts
    blend = Blend(pdd_weights, network_weights, shifts, thresholds[2], *thresholds[:2], exclusive)  # type: ignore
    return Calibration(pdd, network, blend)


def _traits(support: NDArray[np.int64], worded: NDArray[np.bool_], exclusive: bool) -> Floats:
    """(traits, labels). Exclusive labels share one temperature, which keeps their order."""
    constant = np.ones(len(support))
    return np.array([constant] if exclusive else [constant, support**-0.5, worded - 1.0])


def _scaling(coefficients: Floats, traits: Floats) -> Scaling:
    by_label = coefficients @ traits
    return Scaling(np.maximum(by_label[:-1], _LEAST_SCALE), by_label[-1])


def _fit(
    folds: Sequence[HeldOut],
    logits: Sequence[Sequence[Floats]],
    traits: Sequence[Floats],
    shape: tuple[int, int],
    exclusive: bool,
) -> Floats:
    """The coefficients, (models + 1, traits), of least log loss."""
    start = np.zeros(shape)
    start[:-1, 0] = 1 / (shape[0] - 1)

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        coefficients = flat.reshape(shape)
        gradient = _PRIOR * (coefficients - start)
        loss = float((gradient * (coefficients - start)).sum() / 2)
        for fold, scores, own in zip(folds, logits, traits, strict=True):
            by_label = coefficients @ own
            scaled = Scaling(by_label[:-1], by_label[-1]).apply(*scores)
            normaliser = logsumexp(scaled, axis=1) if exclusive else np.logaddexp(0, scaled)
            loss += normaliser.sum() - scaled[fold.truth].sum()
            errors = to_probabilities(scaled, exclusive) - fold.truth
            gradient += np.array([(errors * z).sum(axis=0) for z in (*scores, 1)]) @ own.T
        return loss, gradient.ravel()

    fitted = minimize(loss_and_gradient, start.ravel(), jac=True, method="L-BFGS-B", tol=1e-7)
    return fitted.x.reshape(shape)


def _best_thresholds(
    folds: Sequence[HeldOut], probabilities: Sequence[Floats], support: NDArray[np.int64]
) -> Floats:
    """One threshold for all labels: with calibrated probabilities, that is best for micro-F1."""
    hits, guesses = np.zeros((2, len(_THRESHOLDS)))
    for fold, scores in zip(folds, probabilities, strict=True):
        hits += (scores[fold.truth][:, None] >= _THRESHOLDS).sum(axis=0)
        guesses += (scores[scores >= _THRESHOLDS[0]][:, None] >= _THRESHOLDS).sum(axis=0)
    f1 = 2 * hits / np.maximum(guesses + sum(fold.truth.sum() for fold in folds), 1)
    return np.full(len(support), _middle_of_best(_THRESHOLDS, f1) if hits.any() else 0.5)


def _balanced_thresholds(
    folds: Sequence[HeldOut], probabilities: Sequence[Floats], support: NDArray[np.int64]
) -> Floats:
    """Each label's share of the notes, raised to the power that gives the best balanced accuracy."""
    recall = np.zeros(len(_BALANCES))
    for fold, scores in zip(folds, probabilities, strict=True):
        truth = fold.truth.argmax(axis=1)
        for index, power in enumerate(_BALANCES):
            right = (scores / fold.support**power).argmax(axis=1) == truth
            recall[index] += (right / fold.support[truth]).sum()
    shares = support ** _middle_of_best(_BALANCES, recall)
    return shares / shares.sum()


def _middle_of_best(choices: Floats, scores: Floats) -> float:
    """The mean of the choices within 1% of the best score. The best alone is mostly noise."""
    return float(choices[scores >= 0.99 * scores.max()].mean())
