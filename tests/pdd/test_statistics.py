import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from dxlens.models.pdd.records import unpack
from dxlens_training.pdd.binning import Column, discretise
from dxlens_training.pdd.bitsets import overlap, pack
from dxlens_training.pdd.residuals import discoveries, p_value, pattern_residual
from dxlens_training.pdd.units import associate, components


def associations_of(flags, attribute=None):
    holders = pack(flags.T)
    attribute = np.arange(flags.shape[1]) if attribute is None else np.array(attribute)
    return associate(overlap(holders, holders), attribute, len(flags))


def bins_of(values, column=None):
    matrix = sparse.csr_array(np.array(values, np.float32)[:, None])
    found = discretise(matrix, [column or Column("x")], 3)
    return dict(zip(found.names, unpack(found.holders, len(values)), strict=True))


def sizes_of(values, column=None):
    return {name: int(held.sum()) for name, held in bins_of(values, column).items()}


def test_a_residual_is_the_correlation_times_the_root_of_the_records():
    flags = np.random.default_rng(0).random((300, 5)) < [0.1, 0.3, 0.5, 0.7, 0.9]
    expected = np.sqrt(300) * (np.corrcoef(flags.T) - np.eye(5))
    assert associations_of(flags).residuals == pytest.approx(expected)


def test_values_of_one_attribute_are_not_compared():
    flags = np.tile(np.arange(100)[:, None] < 50, 3)
    residuals, linked = associations_of(flags, [0, 0, 1])
    assert residuals[0, 1] == 0 and not linked[0, 1] and linked[0, 2]


def test_the_spaces_sum_to_the_residuals():
    residuals = associations_of(np.random.default_rng(0).random((200, 12)) < 0.4).residuals
    spaces = [residuals @ np.outer(vector, vector) for vector in components(residuals, 12)[1]]
    assert sum(spaces) == pytest.approx(residuals)


@pytest.mark.parametrize("order", [2, 3, 4])
def test_the_pattern_test_holds_its_level_on_independent_values(order):
    flags = np.random.default_rng(order).random((2_000, order, 600)) < 0.45
    residuals = pattern_residual(flags.all(axis=1).sum(axis=1), flags.mean(axis=2), 600)
    assert 0.035 < np.mean(np.abs(residuals) > 1.96) < 0.07


@pytest.mark.parametrize("both, first, second", [(1, 1, 1), (3, 5, 20), (30, 60, 100)])
def test_p_values_bound_fishers_closely(both, first, second):
    exact = stats.hypergeom.sf(both - 1, 500, first, second)
    assert exact * 0.999 <= p_value(np.array([both]), first, second, 500)[0] <= exact * 1.1


def test_a_trifling_correlation_does_not_count_however_many_the_records():
    assert stats.hypergeom.sf(13_299, 52_000, 26_000, 26_000) < 1e-6
    assert p_value(np.array([13_300]), 26_000, 26_000, 52_000)[0] == 1


def test_false_discoveries_are_controlled_as_scipy_does_it():
    p = np.random.default_rng(0).random(200) ** 3
    assert (discoveries(p) == (stats.false_discovery_control(p) <= 0.05)).all()


def test_bins_have_equal_frequency():
    assert sizes_of(range(1, 10)) == {"x: up to 3": 3, "x: over 3, up to 6": 3, "x: over 6": 3}


def test_zero_is_a_bin_of_its_own_in_a_sparse_column():
    sizes = sizes_of([0] * 20 + [0.1, 0.2, 0.3] * 2)
    assert sizes == {
        "x: 0": 20,
        "x: over 0, up to 0.1": 2,
        "x: over 0.1, up to 0.2": 2,
        "x: over 0.2": 2,
    }


def test_given_cuts_are_used_and_an_empty_cell_is_in_no_bin():
    sizes = sizes_of([100, 140, 141, np.nan], Column("pressure", cuts=[140]))
    assert sizes == {"pressure: up to 140": 2, "pressure: over 140": 1}


@given(
    st.lists(st.floats(width=32, allow_nan=False, allow_infinity=False), min_size=2, unique=True)
)
def test_every_number_is_in_one_bin_and_no_bin_is_empty(values):
    held = np.array(list(bins_of(values).values()))
    assert (held.sum(axis=0) == 1).all() and held.any(axis=1).all()
