import json
import shutil

import numpy as np
import pytest

import dxlens
from dxlens.errors import BundleError, InvalidInputError
from dxlens.io.bundle import DEMO, MANIFEST, Bundle, write_bundle


def write(path, weights=(1, 2)):
    with write_bundle(path) as writer:
        writer.add_arrays("weights.npz", {"weights": np.array(weights)})
        writer.add_json("records.json", ["r1"], optional=True)
    return Bundle(path)


def test_the_version_follows_the_content(tmp_path):
    first, same, other = write(tmp_path / "a"), write(tmp_path / "b"), write(tmp_path / "c", [3])
    assert first.version == same.version != other.version
    assert first.arrays("weights.npz")["weights"].tolist() == [1, 2]


def test_an_optional_file_may_be_left_behind(tmp_path):
    version = write(tmp_path).version
    (tmp_path / "records.json").unlink()
    bundle = Bundle(tmp_path)
    assert bundle.version == version
    assert "records.json" not in bundle


def test_a_damaged_optional_file_fails_only_its_reader(tmp_path):
    write(tmp_path)
    (tmp_path / "records.json").write_text("[]")
    bundle = Bundle(tmp_path)
    with pytest.raises(BundleError, match="checksum"):
        bundle.read("records.json")


def test_a_loaded_model_outlives_its_folder(tmp_path, coder):
    folder = shutil.copytree(DEMO, tmp_path / "model")
    loaded = dxlens.load(folder)
    write(folder)
    assert loaded.patterns(limit=2, records=True) == coder.patterns(limit=2, records=True)
    assert loaded.model() == coder.model()
    assert all(loaded.bundle.read(file.name) for file in DEMO.glob("*.*") if file.name != MANIFEST)


def edit_manifest(folder, **changes):
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "manifest.json").unlink(), "no bundle"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "manifest.json is not valid"),
        (lambda folder: (folder / "weights.npz").unlink(), "weights.npz cannot be read"),
        (lambda folder: (folder / "weights.npz").write_bytes(b"x"), "checksum"),
        (lambda folder: edit_manifest(folder, demo=True), "model version"),
        (lambda folder: edit_manifest(folder, format_version=99), "format 99"),
    ],
)
def test_damage_is_named(tmp_path, damage, cause):
    write(tmp_path)
    damage(tmp_path)
    with pytest.raises(BundleError, match=cause):
        Bundle(tmp_path)


def test_an_interrupted_write_leaves_the_old_bundle_and_nothing_else(tmp_path):
    version = write(tmp_path / "model").version
    with pytest.raises(KeyboardInterrupt), write_bundle(tmp_path / "model") as writer:
        writer.add("half", b"written")
        raise KeyboardInterrupt
    assert Bundle(tmp_path / "model").version == version
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_a_bundle_replaces_a_bundle_but_never_other_files(tmp_path):
    folder = tmp_path / "model"
    assert write(folder).version != write(folder, [3]).version
    (folder / "my notes.txt").write_text("keep")
    with pytest.raises(InvalidInputError, match="not part of a bundle"):
        write(folder)
    assert (folder / "my notes.txt").read_text() == "keep"
