import numpy as np
import pytest
import torch
from scipy.sparse import csr_matrix
from scipy.special import expit

from dxlens.io.bundle import Bundle, write_bundle
from dxlens.models.multirescnn.network import MultiResCNN
from dxlens.models.multirescnn.scorer import NetworkScorer
from dxlens.models.multirescnn.shape import DEFAULT_SHAPE, PAPER_SHAPE
from dxlens.nlp.reading import Features
from dxlens_training.network.descent import network_logits
from dxlens_training.network.export import save_network
from dxlens_training.network.fitting import fit_network, rescale
from dxlens_training.pdd.origins import Origin, Seed

FEATURES, LABELS = 600, 37


@pytest.fixture(scope="module", params=[DEFAULT_SHAPE, PAPER_SHAPE], ids=["default", "paper"])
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
    narrowed = network.narrowed(row.ids, [30, 2])(torch.from_numpy(row.values)[None])
    torch.testing.assert_close(narrowed, network(dense([row]))[:, [30, 2]])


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
