import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dxlens.api.notes import Note
from dxlens.io.bundle import Bundle, write_bundle
from dxlens.models.pdd.model import PddModel
from dxlens.models.pdd.records import unpack
from dxlens.nlp.reading import Features
from dxlens_training.pdd.fitting import fit_pdd
from dxlens_training.pdd.settings import BINNED


@pytest.fixture(scope="module")
def binned():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(700, 6)) * (rng.random((700, 6)) < 0.6)
    values[:, 3:] = np.abs(values[:, 3:])
    targets = np.column_stack([values[:, 0] < values[:, 1], (values[:, 3:5] == 0).all(axis=1)])
    values[::9, 1] = np.nan
    return fit_pdd(values, targets, list("abcdef"), exclusive=False, settings=BINNED)


def row_of(features):
    return Features(np.array(sorted(features), np.int32), np.ones(len(features), np.float32))


def some_features(coder):
    return st.sets(st.sampled_from(np.unique(coder.pdd.table.feature).tolist()), max_size=300)


def test_the_matcher_finds_the_records_that_discovery_counted(binned):
    matches = binned.matches(binned.values).toarray()
    assert (binned.table.high <= 0).any() and (binned.table.order > 1).any()
    assert (unpack(binned.holders, 700) == matches.T).all()
    assert (matches.sum(axis=0) == binned.table.support).all()


def test_calibration_is_folded_into_the_weights(binned):
    scale, shift = np.array([0.5, 2.0]), np.array([1.0, -1.0])
    expected = binned.logits(binned.values) * scale + shift
    assert binned.calibrated(scale, shift).logits(binned.values) == pytest.approx(
        expected, abs=0.01
    )


def test_saving_and_loading_change_nothing(binned, tmp_path):
    with write_bundle(tmp_path / "model") as writer:
        binned.save(writer, [f"stay-{record}" for record in range(700)])
    (before,), (after,) = (
        model.score([row_of({1})])
        for model in (binned.model, PddModel.load(Bundle(tmp_path / "model")))
    )
    assert len(before.matched) and all(map(np.array_equal, before, after))


def test_features_that_the_model_lacks_match_nothing(coder):
    (score,) = coder.pdd.score([row_of({-5, 2**31 - 1})])
    assert not len(score.matched) and (score.logits == coder.pdd.bias).all()


@given(data=st.data())
def test_the_listed_patterns_and_the_bias_add_up_to_the_logit_exactly(coder, data):
    (score,) = coder.pdd.score([row_of(data.draw(some_features(coder)))])
    listings = coder.pdd.patterns_for(score, range(len(score.logits)))
    for bias, logit, patterns in zip(coder.pdd.bias, score.logits, listings, strict=True):
        weights = [pattern.weight for pattern in patterns]
        assert bias + sum(weights) == logit and weights == sorted(weights, reverse=True)


@given(data=st.data())
def test_more_terms_never_lower_a_logit(coder, data):
    few, others = data.draw(some_features(coder)), data.draw(some_features(coder))
    short, long = coder.pdd.score([row_of(few), row_of(few | others)])
    assert (long.logits >= short.logits).all()


def test_a_code_does_not_fade_under_10_kb_of_unrelated_text(coder):
    note = "Admitted with pneumonia. She has hypertension."
    padding = " The ward was repainted in spring, and the garden opens to visitors at noon." * 140
    readings = coder.featurizer.read([Note(note), Note(note + padding)])
    short, long = coder.pdd.score([reading.features for reading in readings])
    assert (short.logits > 0).sum() >= 2 and (long.logits >= short.logits).all()


def test_the_demo_patterns_use_present_terms_and_belong_to_their_codes_units(coder):
    table = coder.pdd.table
    assert (table.low == 0).all() and np.isinf(table.high).all()
    members = set(map(tuple, table.unit_labels.tolist()))
    assert set(zip(table.unit[table.link_pattern], table.link_label, strict=True)) <= members
    assert (table.order[~table.seeded] > 1).any() and table.seeded.any()
