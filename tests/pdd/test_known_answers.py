"""Data with planted structure, which PDD must find, and with none, where it must not."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from dxlens.models.pdd.records import Verdict
from dxlens_training.pdd.fitting import fit_pdd
from dxlens_training.pdd.origins import Origin, Seed
from dxlens_training.pdd.settings import BINNED, DEFAULT, PAPER, UNGUIDED

NO_LABELS = replace(UNGUIDED, bins=None)


def fit(values, targets=None, exclusive=False, **options):
    targets = np.zeros((len(values), 0), bool) if targets is None else targets
    names = [f"f{feature}" for feature in range(values.shape[1])]
    return fit_pdd(values, targets, names, exclusive=exclusive, **options)


def signs_of(sources, rng, each=5, noise=10):
    """Source s shows in the features from 5s to 5s + 4. The last features are noise."""
    chance = np.where(np.repeat(sources, each, axis=1), 0.8, 0.05)
    chance = np.hstack([chance, np.full((len(sources), noise), 0.3)])
    return rng.random(chance.shape) < chance


def features_by_unit(pdd):
    units = {}
    for pattern in range(len(pdd.table)):
        units.setdefault(pdd.table.unit_of(pattern), set()).update(pdd.model.features_of(pattern))
    return units


def three_classes(rng, records=600):
    targets = rng.integers(0, 3, records)[:, None] == np.arange(3)
    return signs_of(targets, rng), targets


def heaviest_first(pdd, label):
    links = pdd.model.links
    return links.pattern[links.starts[label] : links.starts[label + 1]]


@pytest.mark.parametrize("shares", [(0.3, 0.3, 0.3), (0.1, 0.25, 0.5)])
def test_independent_sources_come_out_as_separate_units(shares):
    rng = np.random.default_rng(0)
    pdd = fit(signs_of(rng.random((1_000, 3)) < shares, rng), settings=NO_LABELS)
    units = sorted(map(sorted, features_by_unit(pdd).values()))
    assert units == [[0, 1, 2, 3, 4], [5, 6, 7, 8, 9], [10, 11, 12, 13, 14]]
    assert set(pdd.table.order) == {2, 3} and (pdd.table.residual > 1.96).all()


@pytest.mark.parametrize("settings", [DEFAULT, BINNED, PAPER, UNGUIDED])
def test_pure_noise_yields_next_to_no_patterns(settings):
    rng = np.random.default_rng(1)
    values = rng.random((800, 60)) * (rng.random((800, 60)) < np.linspace(0.005, 0.9, 60))
    assert len(fit(values, rng.random((800, 5)) < 0.2, settings=settings).table) <= 2


def test_flipped_labels_are_flagged():
    rng = np.random.default_rng(2)
    values, targets = three_classes(rng)
    truth, flipped = targets.argmax(axis=1), np.arange(600) < 30
    targets[flipped] = np.roll(targets[flipped], 1, axis=1)
    values[-1] = False
    records = fit(values, targets, exclusive=True).records([str(at) for at in range(600)])
    flagged = records.verdict == Verdict.MISLABELLED
    assert flagged[flipped].mean() >= 0.8 and flagged[~flipped].mean() <= 0.01
    assert (records.backed == truth)[flipped & flagged].all()
    assert (records.verdict[~flipped] == Verdict.CORRECT).mean() > 0.95
    assert records.verdict[-1] == Verdict.OUTLIER and records.cluster[-1] == -1


def test_codes_of_one_source_share_a_unit():
    rng = np.random.default_rng(3)
    sources = rng.random((800, 2)) < 0.3
    targets = np.repeat(sources, 2, axis=1) & (rng.random((800, 4)) < 0.8)
    pdd = fit(signs_of(sources, rng), targets)
    knowledge = pdd.knowledge("ABCD", "ABCD", [])
    groups = {tuple(knowledge.codes_of(unit)) for unit in range(len(pdd.table.units))}
    assert {group for group in groups if len(group) > 1} == {("A", "B"), ("C", "D")}


def test_a_label_that_needs_two_terms_together_gets_a_pattern_of_both():
    values = np.random.default_rng(4).random((600, 8)) < 0.4
    targets = values[:, :1] & values[:, 1:2]
    pdd = fit(values, targets)
    assert pdd.model.features_of(heaviest_first(pdd, 0)[0]) == (0, 1)
    assert ((pdd.logits(values) > 0) == targets).all()
    assert pdd.higher_order_share > 0.5 and (pdd.logits(values, max_order=1) < 0).all()


def test_a_term_that_adds_nothing_is_not_grown_into_a_pattern():
    rng = np.random.default_rng(5)
    renal_failure = rng.random((600, 1)) < 0.2
    failure = renal_failure | (rng.random((600, 1)) < 0.2)
    pdd = fit(
        np.hstack([renal_failure, failure]), renal_failure, settings=replace(PAPER, bins=None)
    )
    assert list(pdd.table.order) == [1, 1]


def test_a_term_that_tells_only_when_repeated_gets_a_prominent_pattern():
    mentions = np.random.default_rng(10).integers(0, 5, (300, 2))
    seeds = [Seed(0, (1,), Origin.WORDING)]
    pdd = fit(np.log2(1 + mentions), mentions[:, :1] >= 3, seeds=seeds)
    assert pdd.table.describe(heaviest_first(pdd, 0)[0]) == ("f0: prominent",)
    assert ((pdd.logits(np.log2(1 + mentions)) > 0) == (mentions[:, :1] >= 3)).all()
    assert all(
        pdd.table.describe(at) == ("f1: present",) for at in np.flatnonzero(pdd.table.seeded)
    )


def test_a_rare_code_borrows_the_weight_of_its_wording_from_the_other_codes():
    targets = np.random.default_rng(6).random((300, 21)) < 0.05
    values = targets.copy()
    targets[:, 20], values[:, 20] = np.arange(300) < 2, False
    seeds = [Seed(label, (label,), Origin.WORDING) for label in range(21)]
    pdd = fit(values, targets, seeds=seeds)
    (pattern,) = heaviest_first(pdd, 20)
    assert pdd.table.seeded[pattern] and pdd.table.support[pattern] == 0
    assert [pdd.table.unit[pattern], 20] in pdd.table.unit_labels.tolist()
    assert pdd.logits(np.eye(21))[20, 20] > 0


def test_the_papers_rule_counts_matched_patterns():
    values, targets = three_classes(np.random.default_rng(7))
    pdd = fit(values, targets, exclusive=True, settings=PAPER)
    for score in pdd.model.score([(np.flatnonzero(values[0]).astype(np.int32), np.ones(25, "f4"))]):
        assert list(score.logits) == [len(each) for each in pdd.model.patterns_for(score, range(3))]
    assert (pdd.logits(values).argmax(axis=1) == targets.argmax(axis=1)).mean() > 0.9


def test_discovery_without_labels_is_mapped_to_them_afterwards():
    values, targets = three_classes(np.random.default_rng(8))
    pdd = fit(values, targets, exclusive=True, settings=NO_LABELS)
    blind = features_by_unit(fit(values, settings=NO_LABELS))
    assert all(features <= blind[unit] for unit, features in features_by_unit(pdd).items())
    assert (pdd.logits(values).argmax(axis=1) == targets.argmax(axis=1)).mean() > 0.9


def test_refitting_repeats_whether_the_matrix_is_dense_or_sparse():
    values, targets = three_classes(np.random.default_rng(9))
    names = list(map(str, range(25)))
    dense, packed = (
        fit_pdd(matrix, targets, names, exclusive=True).table
        for matrix in (values, sparse.csr_matrix(values))
    )
    assert all(np.array_equal(value, getattr(packed, name)) for name, value in vars(dense).items())
