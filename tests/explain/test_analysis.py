"""Known answers, and agreement with Captum's own loops."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse
import torch
from captum.attr import FeaturePermutation, GradientShap, IntegratedGradients

from dxlens.api.explanations import METHODS
from dxlens.explain import attribution
from dxlens.explain.analysis import analyse, log_odds_of
from dxlens.explain.attribution import attribute, one_thread, seeded_generators
from dxlens.explain.background import ROWS, Background
from dxlens.explain.faithfulness import (
    FaithfulnessScorer,
    draw_noise,
    mean_scores,
    random_rankings,
    top_counts,
)
from dxlens.explain.options import MAX_SAMPLES, MAX_STEPS, Options
from dxlens.models.multirescnn.narrowed import NarrowedNetwork
from dxlens.models.multirescnn.network import MultiResCNN
from dxlens.models.multirescnn.shape import Shape

FEATURES = 40


@pytest.fixture(scope="module", autouse=True)
def _on_one_thread():
    with one_thread():
        yield


@pytest.fixture(scope="module")
def network():
    with torch.random.fork_rng():
        torch.manual_seed(0)
        shape = Shape(positions=6, width=8, filters=6, channels=4)
        return MultiResCNN(FEATURES, 3, shape).requires_grad_(False).eval()


@pytest.fixture(scope="module")
def background():
    """Zeros, ones and a few other values, so that some swaps are idle and some are equal."""
    rows = np.random.default_rng(0).choice([0, 0, 0, 1, 1, 0.3, 0.7], (ROWS, FEATURES))
    rows[:, :4] = [0, 1, 0, 1]
    return Background.fit(scipy.sparse.csr_array(rows), seed=0)


@pytest.fixture(scope="module")
def values():
    return torch.tensor([0.0, 1, 1, 0] + [1, 0, 0.3, 0.9] * 9)


def test_attributions_of_a_linear_model_are_those_worked_out_on_paper():
    weights, values = torch.tensor([2.0, -1, 0.5, 3]), torch.tensor([1.0, 1, 2, 0])
    background = torch.tensor([[0.0, 1, 0, 1], [1, 1, 0, 0], [0, 1, 4, 0], [0, 1, 0, 0]])

    def scores(method, rows=background):
        return attribute(method, lambda x: x @ weights - 1, values, rows, Options()).tolist()

    # Weight times value; and weight times the value's distance from the background's.
    assert scores("integrated_gradients") == pytest.approx([2, -1, 1, 0])
    assert scores("feature_permutation") == pytest.approx([1.5, 0, 0.5, -0.75])
    assert scores("gradient_shap", background[:1]) == pytest.approx([2, 0, 1, -3])


def test_scores_of_a_linear_model_are_those_worked_out_on_paper():
    # The probability is 0.1 plus these, so 0.9. The top 1, 5, 10, 20, 50% are 1, 1, 1, 2, 5.
    weights = torch.tensor([0.3, 0.2, 0.1, 0.05, 0.05, 0.02, 0.02, 0.02, 0.02, 0.02])
    scorer = FaithfulnessScorer(
        lambda x: (0.1 + x @ weights).logit(), torch.ones(10), torch.full((1, 10), -0.5)
    )
    best_first = torch.arange(10)
    assert scorer.probability == pytest.approx(0.9)

    scores = mean_scores(scorer.by_cutoff(best_first[None]))
    assert scores.comprehensiveness == pytest.approx((0.3 + 0.3 + 0.3 + 0.5 + 0.7) / 5, abs=1e-5)
    assert scores.sufficiency == pytest.approx((0.5 + 0.5 + 0.5 + 0.3 + 0.1) / 5, abs=1e-5)
    assert scores.sensitivity == pytest.approx(0.5 * 0.42, abs=1e-5)

    worst = mean_scores(scorer.by_cutoff(best_first.roll(5)[None]))
    assert worst.comprehensiveness == pytest.approx((0.02 * 3 + 0.04 + 0.1) / 5, abs=1e-5)

    curves = scorer.curves(best_first)
    assert curves.comprehensiveness == pytest.approx([0.7, 0.1], abs=1e-5)
    assert curves.sufficiency == pytest.approx([0.1, 0.7], abs=1e-5)
    assert curves.sensitivity == pytest.approx([0.35, 0.05], abs=1e-5)


def test_the_top_share_is_at_least_one_feature():
    assert top_counts(1) == [1, 1, 1, 1, 1]
    assert top_counts(200) == [2, 10, 20, 40, 100]


def test_noise_is_one_training_deviation_wide_and_random_rankings_differ():
    noise = draw_noise(torch.tensor([0.0, 2.0]).repeat(2000), seed=1)
    assert not noise[:, 0::2].any()
    assert float(noise[:, 1::2].std()) == pytest.approx(2, rel=0.05)
    rankings = random_rankings(30, seed=1)
    assert (rankings.sort().values == torch.arange(30)).all()
    assert len(rankings.unique(dim=0)) == len(rankings)


@pytest.mark.parametrize("exclusive", [False, True])
def test_integrated_gradients_are_complete(network, values, exclusive):
    log_odds = log_odds_of(network, 1, exclusive)
    scores = attribute("integrated_gradients", log_odds, values, values[None], Options())
    whole, empty = log_odds(torch.stack([values, values * 0])).tolist()
    assert abs(whole - empty) > 0.01
    assert float(scores.sum()) == pytest.approx(whole - empty, abs=1e-4)


def test_log_odds_of_exclusive_labels_give_the_softmax(network, values):
    expected = network(values[None]).softmax(dim=1)[:, 2]
    assert torch.allclose(log_odds_of(network, 2, True)(values[None]).sigmoid(), expected)


def test_feature_permutation_is_captums_over_every_rotation(network, values, background):
    log_odds, rows = log_odds_of(network, 0, False), torch.tensor(background.rows)
    of_captum = [
        FeaturePermutation(
            log_odds, lambda x, mask, shift=shift: torch.where(mask, x.roll(shift, 0), x)
        ).attribute(torch.cat([values[None], rows]), perturbations_per_eval=FEATURES)[0]
        for shift in range(1, ROWS + 1)
    ]
    ours = attribute("feature_permutation", log_odds, values, rows, Options())
    assert ours.abs().max() > 0.01
    assert torch.allclose(ours, torch.stack(of_captum).mean(dim=0), atol=1e-6)


def test_a_narrowed_network_in_batches_gives_captums_gradients(network, values, background):
    held = values.nonzero()[:, 0]
    rows = torch.tensor(background.rows) * (values != 0)
    narrowed = log_odds_of(NarrowedNetwork(network, held, [2]), 0, False)
    options = Options(seed=5, steps=80)

    stock = IntegratedGradients(network).attribute(values[None], target=2, n_steps=80)[0]
    ours = attribute("integrated_gradients", narrowed, values[held], rows[:, held], options)
    assert torch.allclose(ours, stock[held].float(), atol=1e-6)

    with seeded_generators(5):
        stock = GradientShap(network).attribute(values[None], rows, target=2, n_samples=32)[0]
    ours = attribute("gradient_shap", narrowed, values[held], rows[:, held], options)
    assert torch.allclose(ours, stock[held], atol=1e-6)


def test_a_planted_feature_ranks_first_and_beats_random(network, values, background):
    def planted(rows):
        return network(rows)[:, 0] + 6 * rows[:, 2] - 3

    found = analyse(planted, values.numpy(), background, Options())
    assert tuple(found.methods) == METHODS
    for method in found.methods.values():
        assert method.ranking[0] == 2
        assert method.faithfulness.comprehensiveness > found.random.comprehensiveness + 0.4
        assert method.faithfulness.sufficiency < found.random.sufficiency - 0.4
        assert method.curves.comprehensiveness[0] == max(method.curves.comprehensiveness)


def test_the_seed_alone_decides_whatever_else_runs(network, values, background):
    def shap(seed, methods=("gradient_shap",)):
        options = Options(methods, seed, samples=40)
        found = analyse(log_odds_of(network, 0, False), values.numpy(), background, options)
        result = found.methods["gradient_shap"]
        return result.scores.tolist(), result.faithfulness, found.random

    np.random.seed(1)
    untouched = np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()
    with ThreadPoolExecutor(4) as threads:
        repeats = list(threads.map(shap, [2**40] * 8))
    assert all(repeat == shap(2**40, METHODS) for repeat in repeats)
    assert shap(0)[0] != repeats[0][0]
    assert (np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()) == untouched


def test_batches_stay_bounded_at_the_largest_settings():
    batches = []

    def log_odds(rows):
        batches.append(len(rows))
        return rows.mean(dim=1)

    zeros = Background.fit(scipy.sparse.csr_array(np.eye(500)), seed=0)
    options = Options(steps=MAX_STEPS, samples=MAX_SAMPLES)
    found = analyse(log_odds, np.ones(500, np.float32), zeros, options)
    assert max(batches) <= attribution.FORWARD_ROWS
    assert [m.scores.sum() for m in found.methods.values()] == pytest.approx([1, 1, 1], abs=2e-2)


def test_the_background_keeps_each_columns_spread_and_no_record():
    records = (np.random.default_rng(0).random((12, 300)) < 0.4).astype(np.float32)
    records[:, 0], records[:, 1] = 0, 1
    background = Background.fit(scipy.sparse.csr_array(records), seed=0)
    assert background.spread == pytest.approx(records.std(axis=0), abs=1e-6)
    assert background.prevalence == pytest.approx(records.mean(axis=0))
    assert background.rows[:, :2].tolist() == [[0, 1]] * ROWS
    assert (background.rows[:, None] == records).mean(axis=2).max() < 0.75
