import numpy as np
import pytest
import torch
from msgspec.structs import replace
from scipy.sparse import csr_matrix
from scipy.special import expit

from dxlens.io.bundle import Bundle, write_bundle
from dxlens.models.multirescnn.narrowed import NarrowedNetwork, flatten_residual_blocks
from dxlens.models.multirescnn.network import MultiResCNN
from dxlens.models.multirescnn.scorer import NetworkScorer
from dxlens.models.multirescnn.shape import DEFAULT_SHAPE, PAPER_SHAPE
from dxlens.nlp.reading import Features
from dxlens_training.network.descent import network_logits
from dxlens_training.network.export import save_network
from dxlens_training.network.fitting import fit_network, rescale, with_linear_layer
from dxlens_training.network.linear import fit_linear, further_terms
from dxlens_training.pdd.origins import Origin, Seed

FEATURES, LABELS = 600, 37


@pytest.fixture(
    scope="module",
    params=[replace(DEFAULT_SHAPE, linear=True), PAPER_SHAPE],
    ids=["default", "paper"],
)
def bundle(request, tmp_path_factory):
    torch.manual_seed(0)
    path = tmp_path_factory.mktemp("network") / "bundle"
    with write_bundle(path) as writer:
        save_network(MultiResCNN(FEATURES, LABELS, request.param), writer)
    return Bundle(path)


@pytest.fixture(scope="module")
def rows():
    draw = np.random.default_rng(0)
    return [
        Features(
            np.sort(draw.choice(FEATURES, size, replace=False)).astype(np.int32),
            draw.random(size, np.float32),
        )
        for size in (0, 1, 2, 17, 600, 127, 128, 129, 5, 300, 0, 64)
    ]


def dense(rows):
    values = torch.zeros(len(rows), FEATURES)
    for at, row in enumerate(rows):
        values[at, row.ids] = torch.from_numpy(row.values)
    return values


def test_serving_gives_the_logits_that_explanations_see(bundle, rows):
    served = NetworkScorer.load(bundle).score(rows)
    assert served.std(axis=0).min() > 1e-3
    np.testing.assert_allclose(served, MultiResCNN.load(bundle)(dense(rows)), atol=1e-5)


def test_logits_do_not_depend_on_the_batch(bundle, rows):
    scorer = NetworkScorer.load(bundle)
    alone = np.vstack([scorer.score([row]) for row in rows])
    np.testing.assert_array_equal(scorer.score(rows), alone)
    np.testing.assert_array_equal(scorer.score(rows[::-1]), alone[::-1])
    assert scorer.score([]).shape == (0, LABELS)


def test_a_narrowed_network_is_the_same_function(bundle, rows):
    network, row = MultiResCNN.load(bundle), rows[3]
    for branch in network.branches:
        branch.residual[1].running_mean.normal_()
        branch.residual[-1].running_var.uniform_(0.5, 2)
    expected = network(dense([row]))[:, [30, 2]]
    flatten_residual_blocks(network)
    narrowed = NarrowedNetwork(network, row.ids, [30, 2])(torch.from_numpy(row.values)[None])
    torch.testing.assert_close(narrowed, expected)


def test_rescaling_is_affine_in_the_logits(bundle, rows):
    network = MultiResCNN.load(bundle)
    before = network(dense(rows)).numpy()
    scales, shifts = np.linspace(0.5, 2, LABELS), np.linspace(-1, 1, LABELS)
    rescale(network, scales, shifts)
    np.testing.assert_allclose(network(dense(rows)), scales * before + shifts, atol=1e-5)


@pytest.fixture(scope="module")
def planted():
    """Label k goes with feature k, its wording. No training note has the last label's wording."""
    draw = np.random.default_rng(0)
    values = draw.random((150, 80)) < 0.12
    targets = values[:, :6].copy()
    values[:, 5], targets[:, 5] = False, np.arange(150) < 2
    seeds = [Seed(label, (label,), Origin.WORDING) for label in range(6)]
    matrix = csr_matrix(values, dtype=np.float32)
    return fit_network(matrix, targets, list("abcdef"), seeds, exclusive=False)


def probabilities(network, *notes):
    values = np.array([np.isin(np.arange(80), note) for note in notes], np.float32)
    return expit(network_logits(network, csr_matrix(values)))


def test_it_learns_planted_features(planted):
    found = probabilities(planted, *([label] for label in range(5)))[:, :5]
    np.testing.assert_array_equal(found > 0.5, np.eye(5, dtype=bool))


def test_a_rare_label_leans_on_its_wording(planted):
    stated, unstated = probabilities(planted, [5], [40])[:, 5]
    assert stated > 10 * unstated


def test_a_code_does_not_fade_among_unrelated_features(planted):
    alone, crowded = probabilities(planted, [0], [0, *range(6, 80)])[:, 0]
    assert crowded > 0.9 * alone


def test_training_moves_every_part_of_the_network(planted):
    assert len(planted.branches) >= 3
    assert all(branch.residual[-1].weight.abs().max() > 0 for branch in planted.branches)
    assert planted.attention_bias.unique().numel() > 2


def test_a_linear_layer_adds_its_scores_and_may_read_further_features(planted):
    draw = np.random.default_rng(0)
    weights, bias = draw.normal(size=(100, 6)), draw.normal(size=6)
    values = csr_matrix(draw.random((5, 100)) < 0.2, dtype=np.float32)
    found = network_logits(with_linear_layer(planted, weights, bias), values)
    expected = network_logits(planted, values[:, :80]) + values @ weights + bias
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("labels", [2, 3])
def test_the_linear_layer_weighs_a_word_by_the_words_that_share_its_letters(labels):
    seen = ["nephritis", "hepatitis", "cardiac"]
    names = [*seen, "patient", "nephropathy", "hepatoma", "cardiology"]
    targets = np.eye(labels, dtype=bool).repeat(10, axis=0)
    values = np.zeros((len(targets), len(names)), np.float32)
    values[:, :labels], values[:, 3] = targets, 1
    weights, _ = fit_linear(csr_matrix(values), targets, names, seed=0)
    assert weights[:labels].argmax(axis=1).tolist() == list(range(labels))
    assert weights[4 : 4 + labels].argmax(axis=1).tolist() == list(range(labels))
    assert np.abs(weights[3]).max() < np.abs(weights[4]).max()


def test_further_terms_leave_out_the_chosen_and_those_of_one_note():
    counts = csr_matrix(np.array([[1, 1, 1, 0], [1, 0, 1, 0], [1, 0, 0, 0]], np.uint8))
    assert further_terms(counts, np.array([0]), labels=2).tolist() == [2]
