"""Writes the fingerprints of format 1's built-in tables, and this folder's trimmed bundle.

Run it with the last release that wrote format 1 (commit a814eef) first on PYTHONPATH.
"""

import importlib.util
import shutil
import sys
import tempfile
from pathlib import Path

import msgspec
import numpy as np
from dxlens.bundle import Bundle
from dxlens.rules.rulebook import Rulebook
from dxlens.text.tokenizer import tokenize

from dxlens_training.icd import build_code_set, build_lexicon
from dxlens_training.icd.extension import extend_bundle

HERE = Path(__file__).parent
TERMINOLOGY = HERE.parents[2] / "shared/dxlens/terminology"

sys.modules["dxlens.io.bundle"] = sys.modules["dxlens.bundle"]
spec = importlib.util.spec_from_file_location("format_1", TERMINOLOGY / "format_1.py")
format_1 = importlib.util.module_from_spec(spec)
spec.loader.exec_module(format_1)


def packed(fingerprints):
    steps = np.diff(np.unique(fingerprints), prepend=0)
    assert steps.max() < 2**32
    return np.ascontiguousarray(steps.astype("<u4").view(np.uint8).reshape(-1, 4).T)


def write_fingerprints():
    arrays = {}
    for name, rows in Bundle().arrays("context.npz").items():
        meanings = rows[:, 1] & ~format_1.LONGER
        arrays[name] = packed(format_1.fingerprints(rows[:, 0], meanings)[meanings != 0])
    for version in (9, 10):
        code_set = build_code_set(version, [])
        lexicon = build_lexicon(code_set)._arrays
        known = format_1.phrase_fingerprints(lexicon, code_set._codes)
        arrays[f"phrases{version}"] = packed(known)
        arrays[f"words{version}"] = np.intersect1d(lexicon["phrase_keys"], lexicon["meanings"])
        rules = msgspec.json.encode(Rulebook.build(code_set))
        arrays[f"rules{version}"] = np.frombuffer(rules, np.uint8)
    np.savez_compressed(TERMINOLOGY / "format_1.npz", **arrays)


def write_fixture():
    """The compiled files of the demo, extended with tables/, less most of their built-in part."""
    with tempfile.TemporaryDirectory() as scratch:
        extend_bundle(Bundle(), HERE / "tables", Path(scratch, "model"))
        bundle = Bundle(Path(scratch, "model"))
    out = HERE / "compiled"
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    code_set, lexicon = bundle.arrays("code_set.npz"), bundle.arrays("lexicon.npz")
    known = format_1.phrase_fingerprints(lexicon, code_set["codes"])
    own = lexicon["phrase_keys"][~np.isin(known, format_1._known("phrases10"))]
    text = " ".join(path.read_text() for path in (HERE / "tables").iterdir())
    needed = np.isin(lexicon["term_keys"], tokenize(text).hashes)
    terms = needed | (lexicon["roles"] != 1) | (lexicon["meanings"] != lexicon["term_keys"])
    lexicon |= {name: lexicon[name][terms] for name in ("term_keys", "meanings", "roles")}
    kept = np.isin(lexicon["phrase_keys"], [*own, *lexicon["meanings"]])
    lexicon |= {name: lexicon[name][kept] for name in ("phrase_keys", "targets", "traits")}
    lexicon["sieve"] = np.array([-1], np.int64)
    labels = np.setdiff1d(code_set["label_positions"], [-1])
    used = np.union1d(labels, lexicon["targets"][lexicon["targets"] >= 0])
    lexicon["targets"] = np.where(
        lexicon["targets"] < 0, -1, np.searchsorted(used, lexicon["targets"])
    ).astype(np.int32)
    np.savez_compressed(out / "lexicon.npz", **lexicon)
    np.savez_compressed(
        out / "code_set.npz",
        icd_version=code_set["icd_version"],
        codes=code_set["codes"][used],
        label_positions=np.searchsorted(used, labels),
    )
    built_in = {
        name: set(map(tuple, r.tolist())) for name, r in Bundle().arrays("context.npz").items()
    }
    context = {
        name: rows[
            [tuple(row) not in built_in[name] or at < 200 for at, row in enumerate(rows.tolist())]
        ]
        for name, rows in bundle.arrays("context.npz").items()
    }
    np.savez_compressed(out / "context.npz", **context)
    np.savez_compressed(out / "rules.npz", json=np.frombuffer(bundle.read("rules.json"), np.uint8))


if __name__ == "__main__":
    write_fingerprints()
    write_fixture()
