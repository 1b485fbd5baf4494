import numpy as np
import pytest

from dxlens.io.cache import cached_arrays


@pytest.fixture
def counting(tmp_path, monkeypatch):
    """Each computation gives the next number."""
    monkeypatch.setenv("DXLENS_CACHE", str(tmp_path / "cache"))
    numbers = iter(range(10_000))

    def load(key=b"key"):
        arrays = cached_arrays("kind", [key], lambda: {"n": np.full(40, next(numbers))})
        assert len(set(arrays["n"].tolist())) == 1
        return arrays["n"][0]

    return load


def test_the_same_input_is_computed_once(counting):
    assert [counting(), counting(), counting(b"other"), counting()] == [0, 0, 1, 0]


def test_damage_to_any_byte_never_changes_a_result(counting, tmp_path):
    counting()
    (path,) = (tmp_path / "cache").iterdir()
    whole = path.read_bytes()
    for at in range(0, len(whole), 7):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        assert counting() >= 0
        path.write_bytes(whole[:at])
        assert counting() > 0


def test_a_cache_that_cannot_be_written_only_costs_time(counting, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    assert [counting(), counting()] == [0, 1]


def test_old_entries_are_removed(counting, tmp_path):
    for key in range(40):
        counting(bytes([key]))
    assert len(list((tmp_path / "cache").iterdir())) < 30
