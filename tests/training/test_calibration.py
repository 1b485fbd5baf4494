import numpy as np
import pytest
from scipy.special import expit, softmax

from dxlens.models.blend import to_probabilities
from dxlens_training.fitting.calibration import calibrate
from dxlens_training.fitting.folds import plan_folds
from dxlens_training.fitting.held_out import HeldOut
from dxlens_training.fitting.settings import TrainingSettings


def calibrated(truth, pdd, network, exclusive=False):
    """The blend, and its three probabilities for these logits."""
    support, worded = truth.sum(axis=0), np.zeros(truth.shape[1], bool)
    fold = HeldOut(None, None, truth, pdd, network, support, worded)
    found = calibrate([fold], support, worded, exclusive)
    logits = found.pdd.apply(pdd), found.network.apply(network)
    return found.blend, found.blend.probabilities(*logits)


def test_known_distortions_are_undone():
    draw = np.random.default_rng(0)
    logits = draw.normal(-2, 2, (4000, 8))
    truth = draw.random(logits.shape) < expit(logits)
    _, probabilities = calibrated(truth, 3 * logits + 1, 0.5 * logits - 2)
    for found in probabilities:
        assert np.abs(found - expit(logits)).mean() < 0.01


def test_the_blend_ignores_a_model_that_knows_nothing():
    draw = np.random.default_rng(0)
    logits = draw.normal(-2, 2, (4000, 8))
    truth = draw.random(logits.shape) < expit(logits)
    _, (blended, _, _) = calibrated(truth, logits, draw.normal(size=logits.shape))
    assert np.abs(blended - expit(logits)).mean() < 0.015


def test_probabilities_level_off_where_the_labels_do():
    draw = np.random.default_rng(0)
    logits = draw.normal(-2, 5, (4000, 8))
    truth = draw.random(logits.shape) < 0.8 * expit(logits)
    _, (blended, _, _) = calibrated(truth, logits, logits)
    assert blended[logits > 5].mean() == pytest.approx(0.8, abs=0.04)


def test_a_common_exclusive_label_does_not_crowd_out_a_rare_one():
    draw = np.random.default_rng(0)
    logits = draw.normal(size=(4000, 3)) + np.log([0.85, 0.1, 0.05])
    truth = draw.multinomial(1, softmax(logits, axis=1)).astype(bool)
    blend, (blended, _, _) = calibrated(truth, logits, logits, exclusive=True)
    decided, likeliest = blend.decide(blended), blended == blended.max(axis=1, keepdims=True)
    np.testing.assert_allclose(blended.sum(axis=1), 1)
    assert (decided.sum(axis=1) == 1).all()
    balanced = [((d & truth).sum(axis=0) / truth.sum(axis=0)).mean() for d in (decided, likeliest)]
    assert balanced[0] > balanced[1] + 0.1


def test_with_no_usable_fold_the_blend_is_the_mean_logit():
    blend = calibrate([], np.array([2, 2]), np.array([False, True]), exclusive=False).blend
    blended = blend.probabilities(np.array([[3.0, -1]]), np.array([[1.0, -3]]))[0]
    np.testing.assert_allclose(blended, expit([[2, -2]]))
    assert blend.decide(blended).tolist() == [[True, False]]


@pytest.mark.parametrize("exclusive", [False, True])
def test_extreme_logits_do_not_overflow(exclusive):
    with np.errstate(over="raise", invalid="raise"):
        found = to_probabilities(np.array([[1e4, -1e4]], np.float32), exclusive)
    np.testing.assert_allclose(found, [[1, 0]], atol=1e-9)


@pytest.mark.parametrize(("notes", "folds"), [(30, 5), (3000, 5), (50_000, 1)])
def test_folds_keep_a_patient_together_and_stop_at_enough_notes(notes, folds):
    plan = plan_folds([f"patient {note // 3}" for note in range(notes)], TrainingSettings())
    assert len(plan) == folds
    assert np.sum(plan, axis=0).max() == 1
    for held in plan:
        by_patient = held[: notes // 3 * 3].reshape(-1, 3)
        assert (by_patient == by_patient[:, :1]).all()
