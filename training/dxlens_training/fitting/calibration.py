"""Calibration and the blend, fitted on notes that a fold's models never saw."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import logsumexp

from dxlens.models.blend import KNOTS, Blend, Floats, to_probabilities
from dxlens_training.fitting.held_out import HeldOut
from dxlens_training.fitting.thresholds import choose_thresholds

# How firmly the logits are taken to be right as they are. It matters only on tiny corpora.
_PRIOR = 1.0
_LEAST_SCALE = 0.05


class Scaling(NamedTuple):
    """For each label, the sum over the inputs of scale * logit, plus shift."""

    scales: Floats
    shifts: Floats

    def apply(self, *logits: Floats) -> Floats:
        return sum((s * z for s, z in zip(self.scales, logits, strict=True)), self.shifts)


class Calibration(NamedTuple):
    """`pdd` and `network` are folded into the models. `blend` takes their logits after that."""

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
    covariates = [_covariates(fold.support, fold.worded, exclusive) for fold in folds]
    final_covariates = _covariates(support, worded, exclusive)

    def scale(*models: str) -> tuple[Scaling, list[Floats]]:
        inputs = [[getattr(fold, model) for model in models] for fold in folds]
        start = np.zeros((len(models) + 1, len(final_covariates)))
        start[:-1, 0] = 1 / len(models)
        fitted = _fit(folds, inputs, covariates, start, exclusive)
        scaled = [
            _scaling(fitted, own).apply(*z) for z, own in zip(inputs, covariates, strict=True)
        ]
        return _scaling(fitted, final_covariates), scaled

    def thresholds(logits: Sequence[Floats]) -> Floats:
        probabilities = [to_probabilities(each, exclusive) for each in logits]
        return choose_thresholds(folds, probabilities, support, exclusive)

    pdd, pdd_logits = scale("pdd")
    network, network_logits = scale("network")
    both, logits = scale("pdd", "network")
    curve = KNOTS if exclusive else _curve(folds, logits)
    pdd_weights, network_weights = both.scales / np.vstack([pdd.scales, network.scales])
    blend = Blend(
        pdd_weights,
        network_weights,
        both.shifts - pdd_weights * pdd.shifts - network_weights * network.shifts,
        curve,
        thresholds([np.interp(each, KNOTS, curve) for each in logits]),
        thresholds(pdd_logits),
        thresholds(network_logits),
        exclusive,
    )
    return Calibration(pdd, network, blend)


def _covariates(support: NDArray[np.int64], worded: NDArray[np.bool_], exclusive: bool) -> Floats:
    """(covariates, labels). Exclusive labels share one temperature, which keeps their order."""
    constant = np.ones(len(support))
    return np.array([constant] if exclusive else [constant, support**-0.5, worded - 1.0])


def _scaling(coefficients: Floats, covariates: Floats) -> Scaling:
    by_label = coefficients @ covariates
    return Scaling(np.maximum(by_label[:-1], _LEAST_SCALE), by_label[-1])


def _curve(folds: Sequence[HeldOut], logits: Sequence[Floats]) -> Floats:
    """A monotone piecewise-linear map: logits grow with evidence, but precision levels off."""

    def pieces(values: Floats) -> list[Floats]:
        return [values.clip(low, high) - np.clip(0, low, high) for low, high in pairwise(KNOTS)]

    start = np.append(np.ones(len(KNOTS) - 1), 0)[:, None]
    covariates = [np.ones((1, len(fold.support))) for fold in folds]
    fitted = _fit(folds, [pieces(each) for each in logits], covariates, start, exclusive=False)
    return _scaling(fitted, np.ones((1, 1))).apply(*pieces(KNOTS))


def _fit(
    folds: Sequence[HeldOut],
    inputs: Sequence[Sequence[Floats]],
    covariates: Sequence[Floats],
    start: Floats,
    exclusive: bool,
) -> Floats:
    """The coefficients of least log loss: (inputs + 1, covariates), the last row for the shift."""

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        coefficients = flat.reshape(start.shape)
        gradient = _PRIOR * (coefficients - start)
        loss = float((gradient * (coefficients - start)).sum() / 2)
        for fold, logits, own in zip(folds, inputs, covariates, strict=True):
            by_label = coefficients @ own
            scaled = Scaling(by_label[:-1], by_label[-1]).apply(*logits)
            normaliser = logsumexp(scaled, axis=1) if exclusive else np.logaddexp(0, scaled)
            loss += normaliser.sum() - scaled[fold.truth].sum()
            errors = to_probabilities(scaled, exclusive) - fold.truth
            slopes = [*((errors * each).sum(axis=0) for each in logits), errors.sum(axis=0)]
            gradient += np.array(slopes) @ own.T
        return loss, gradient.ravel()

    fitted = minimize(loss_and_gradient, start.ravel(), jac=True, method="L-BFGS-B", tol=1e-7)
    return fitted.x.reshape(start.shape)
