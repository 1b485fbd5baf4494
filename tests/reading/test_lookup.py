import numpy as np
import pytest

from dxlens.kernels.lookup import look_up, table_of


def look_up_all(table, keys):
    return np.array([look_up(table.view(np.recarray), key) for key in keys.tolist()])


@pytest.mark.parametrize("size", [0, 1, 2, 7, 1_001])
def test_a_table_finds_its_keys_and_no_others(size):
    keys, others = np.random.default_rng(size).integers(-(2**63), 2**63, (2, size))
    values = np.arange(1, size + 1)
    table = table_of(np.append(keys, 0), np.append(values, 9))
    assert look_up_all(table, keys).tolist() == values.tolist()
    assert not look_up_all(table, np.append(others, 0)).any()


def test_a_repeated_key_is_refused():
    with pytest.raises(ValueError, match="twice"):
        table_of(np.array([5, 5]))
