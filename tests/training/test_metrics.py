import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn import metrics as reference
from sklearn.metrics import roc_auc_score

from dxlens_training.corpora import Record
from dxlens_training.evaluation.metrics import (
    Bootstrap,
    Counts,
    auc,
    calibration_error,
    estimate,
    ranking_scores,
    ranking_sums,
)
from dxlens_training.evaluation.outcomes import Fate, Outcome
from dxlens_training.evaluation.suggestions import unreviewed

NOTES = 300
EVERYONE = Bootstrap([str(note) for note in range(NOTES)])


def scores(decided, truth, exclusive=False, bootstrap=EVERYONE):
    return Counts(csr_array(decided), csr_array(truth), bootstrap).scores(exclusive)


def close(estimate, expected):
    assert estimate.value == pytest.approx(expected, abs=1e-4)
    assert estimate.low < estimate.value < estimate.high


def test_several_labels_score_as_in_scikit_learn():
    draw = np.random.default_rng(0)
    probabilities = draw.random((NOTES, 9)) ** 2
    truth = draw.random(probabilities.shape) < probabilities
    decided, labelled = probabilities > 0.4, truth.any(axis=1)
    found = scores(decided, truth) | ranking_scores(ranking_sums(probabilities, truth), EVERYONE)
    close(found["micro_f1"], reference.f1_score(truth, decided, average="micro"))
    close(found["macro_f1"], reference.f1_score(truth, decided, average="macro"))
    close(found["precision"], reference.precision_score(truth, decided, average="micro"))
    close(found["recall"], reference.recall_score(truth, decided, average="micro"))
    ranked = truth[labelled], probabilities[labelled]
    close(found["map"], reference.label_ranking_average_precision_score(*ranked))


def test_exclusive_labels_score_as_in_scikit_learn():
    draw = np.random.default_rng(0)
    truth = draw.choice(3, NOTES, p=[0.7, 0.2, 0.1])
    decided = np.where(draw.random(NOTES) < 0.6, truth, 0)
    found = scores(*(np.eye(3, dtype=bool)[each] for each in (decided, truth)), exclusive=True)
    close(found["accuracy"], reference.accuracy_score(truth, decided))
    close(found["balanced_accuracy"], reference.balanced_accuracy_score(truth, decided))


def test_calibration_error_worked_out_on_paper():
    # Given 0.95 and right 80% of the time; given 0.25 and right half of it; 0.05 is not counted.
    probabilities = np.tile([0.95, 0.25, 0.05], (NOTES, 1))
    truth = np.arange(NOTES)[:, None] < np.array([0.8, 0.5, 1]) * NOTES
    found = ranking_scores(ranking_sums(probabilities, truth), EVERYONE)
    close(found["calibration_error"], (0.15 + 0.25) / 2)


def test_intervals_widen_when_the_notes_are_of_few_patients():
    truth = np.ones((NOTES, 1), bool)
    decided = (np.arange(NOTES) < NOTES / 2)[:, None]
    few = Bootstrap([str(note // 25) for note in range(NOTES)])
    narrow, wide = (scores(decided, truth, bootstrap=each)["recall"] for each in (EVERYONE, few))
    assert narrow.high - narrow.low == pytest.approx(2 * 1.96 * 0.5 / NOTES**0.5, rel=0.15)
    assert wide.high - wide.low > 3 * (narrow.high - narrow.low)


@pytest.mark.parametrize("value", [0.6, -0.5])
def test_an_interval_surrounds_a_biased_score_or_a_negative_difference(value):
    draws = np.random.default_rng(0).normal(value - 0.1, 0.01, 1000)
    found = estimate(np.append(value, draws))
    assert (found.low, found.high) == pytest.approx((value - 0.02, value + 0.02), abs=0.003)


def test_auc_and_calibration_error_agree_with_their_definitions():
    draw = np.random.default_rng(0)
    probabilities, notes = draw.random(400).round(2), draw.integers(50, size=400)
    right, bootstrap = draw.random(400) < probabilities / 2, Bootstrap(list(map(str, range(50))))
    found = auc(notes, probabilities, right, bootstrap)
    assert found.value == pytest.approx(roc_auc_score(right, probabilities), abs=1e-4)
    assert found.low < found.value < found.high
    error = calibration_error(notes, probabilities, right, bootstrap)
    assert error.value == pytest.approx(0.25, abs=0.05)


def test_the_share_that_could_pass_unreviewed():
    def outcome(billed, **probabilities):
        fates = {code: Fate(code, "", p, "", (), []) for code, p in probabilities.items()}
        return Outcome(Record("", "", tuple(billed), "", "test"), fates, {})

    sure = [outcome("A", A=0.9)] * 18 + [outcome("AB", A=0.9), outcome("B", A=0.9)]
    found = unreviewed([*sure, *[outcome("A", A=0.9, B=0.6)] * 10, *[outcome("A")] * 10])
    assert (found.codes, found.code_probability) == (0.75, 0.9)
    assert (found.encounters, found.complete) == (0.5, 0.9)
    assert unreviewed([outcome("B", A=0.9)]).codes == 0
