"""Scores with bootstrap intervals. Each rests on sums over notes, so resampling is cheap."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dxlens.models.blend import Floats

RESAMPLES = 1000
CALIBRATION_FLOOR = 0.1
_BINS = 9
# Closer probabilities count as tied, which bounds the memory of resampling.
_AUC_DECIMALS = 3


class Estimate(msgspec.Struct):
    """A score and its 95% interval."""

    value: float
    low: float
    high: float


class Bootstrap:
    """Rubin's Bayesian bootstrap, over whole patients, whose notes are not independent.

    It weighs patients where the plain bootstrap draws them, so no resample loses a rare code.
    """

    def __init__(self, patients: Sequence[str]) -> None:
        names, patient_of = np.unique(patients, return_inverse=True)
        notes = np.arange(len(patients))
        self._members = sparse.csr_array((np.ones(len(notes), np.float32), (patient_of, notes)))
        shape = RESAMPLES + 1, len(names)
        self._draws = np.random.default_rng(0).standard_exponential(shape, np.float32)
        self.notes = len(patients)
        # Row 0 is the sample itself.
        self._draws[0] = 1

    def totals(self, by_note: sparse.sparray | Floats) -> Floats:
        """Each resample's column sums of a (notes, columns) matrix."""
        return np.asarray(self._draws @ (self._members @ by_note), np.float64)


def estimate(by_resample: Floats) -> Estimate:
    """Resampling biases some figures, such as macro-F1, so the draws are centred on the value."""
    bias = np.median(by_resample[1:]) - by_resample[0]
    # A score cannot be negative, but a difference of scores can.
    floor = -1 if by_resample.min() < 0 else 0
    low, high = np.clip(np.quantile(by_resample[1:], [0.025, 0.975]) - bias, floor, 1)
    return Estimate(*(round(float(value), 4) for value in (by_resample[0], low, high)))


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """Zero where there is nothing to divide by."""
    return numerator / np.where(denominator > 0, denominator, np.inf)


class Counts:
    """Decisions against the truth, both sparse (notes, codes): counts by resample and code."""

    def __init__(self, decided: sparse.sparray, truth: sparse.sparray, bootstrap: Bootstrap):
        self.hits = bootstrap.totals(decided.multiply(truth))
        self.guesses = bootstrap.totals(decided)
        self.actual = bootstrap.totals(truth)

    def by_code(self) -> tuple[Floats, Floats, Floats]:
        """Precision, recall and F1, each (resamples, codes)."""
        return _precision_recall_f1(self.hits, self.guesses, self.actual)

    def macro(self) -> list[Floats]:
        """Their means by resample, over the codes that some note carries."""
        carried = self.actual > 0
        return [ratio((each * carried).sum(axis=1), carried.sum(axis=1)) for each in self.by_code()]

    def scores(self, exclusive: bool) -> dict[str, Estimate]:
        return {name: estimate(score) for name, score in self.resampled(exclusive).items()}

    def resampled(self, exclusive: bool) -> dict[str, Floats]:
        """Each score on each resample."""
        totals = (counts.sum(axis=1) for counts in (self.hits, self.guesses, self.actual))
        precision, recall, f1 = _precision_recall_f1(*totals)
        _, macro_recall, macro_f1 = self.macro()
        if exclusive:
            scores = {"accuracy": recall, "balanced_accuracy": macro_recall}
        else:
            scores = {"micro_f1": f1, "precision": precision, "recall": recall}
        return {**scores, "macro_f1": macro_f1}


def _precision_recall_f1(
    hits: Floats, guesses: Floats, actual: Floats
) -> tuple[Floats, Floats, Floats]:
    return ratio(hits, guesses), ratio(hits, actual), ratio(2 * hits, guesses + actual)


def ranking_sums(probabilities: Floats, truth: NDArray[np.bool_]) -> Floats:
    """For each note, the terms that `ranking_scores` adds up."""
    ranked = np.take_along_axis(truth, np.argsort(-probabilities, axis=1, kind="stable"), axis=1)
    precisions = ranked.cumsum(axis=1) / np.arange(1, truth.shape[1] + 1)
    average_precision = ratio((precisions * ranked).sum(axis=1), truth.sum(axis=1))

    notes, labels = np.nonzero(probabilities >= CALIBRATION_FLOOR)
    given = probabilities[notes, labels]
    bins = np.digitize(given, np.linspace(CALIBRATION_FLOOR, 1, _BINS + 1)[1:-1])
    gaps = np.zeros((len(truth), _BINS))
    np.add.at(gaps, (notes, bins), given - truth[notes, labels])
    counted = np.bincount(notes, minlength=len(truth))
    return np.column_stack([average_precision, truth.any(axis=1), counted, gaps])


def ranking_scores(sums: Floats, bootstrap: Bootstrap) -> dict[str, Estimate]:
    """MAP over the notes that have a code, and the expected calibration error."""
    average_precision, labelled, counted, *gaps = bootstrap.totals(sums).T
    return {
        "map": estimate(ratio(average_precision, labelled)),
        "calibration_error": estimate(ratio(np.abs(gaps).sum(axis=0), counted)),
    }


def auc(
    notes: NDArray[np.intp], probabilities: Floats, right: NDArray[np.bool_], bootstrap: Bootstrap
) -> Estimate:
    """The chance that a right suggestion outranks a wrong one. `notes` gives each one's note."""
    _, level = np.unique(probabilities.round(_AUC_DECIMALS), return_inverse=True)
    rights, wrongs = (_totals_by(level, notes, each, bootstrap) for each in (right, ~right))
    outranked = wrongs.cumsum(axis=1) - wrongs / 2
    return estimate(
        ratio((rights * outranked).sum(axis=1), rights.sum(axis=1) * wrongs.sum(axis=1))
    )


def calibration_error(
    notes: NDArray[np.intp], probabilities: Floats, right: NDArray[np.bool_], bootstrap: Bootstrap
) -> Estimate:
    """The mean gap between probability and hit rate, in bins a tenth wide."""
    bins = np.minimum(probabilities * 10, 9).astype(np.intp)
    gaps = _totals_by(bins, notes, probabilities - right, bootstrap)
    counted = _totals_by(bins, notes, np.ones(len(notes)), bootstrap)
    return estimate(ratio(np.abs(gaps).sum(axis=1), counted.sum(axis=1)))


def _totals_by(
    group: NDArray[np.intp], notes: NDArray[np.intp], values: NDArray[Any], bootstrap: Bootstrap
) -> Floats:
    shape = bootstrap.notes, group.max() + 1
    return bootstrap.totals(sparse.csr_array((values.astype(float), (notes, group)), shape=shape))
