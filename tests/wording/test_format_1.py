"""A bundle of format 1 holds its user's rows only in compiled form. format_1/ has a real one's."""

import json
from pathlib import Path

import numpy as np
import pytest

import dxlens
from dxlens.coding.rules.rulebook import Rulebook
from dxlens.io.bundle import Bundle, write_bundle
from dxlens.terminology.code_set import CodeSet

FIXTURE = Path(__file__).with_name("format_1")


def write_format_1(folder, own_tables):
    with write_bundle(folder) as writer:
        writer.copy(Bundle(), but=("code_set.json", "tables.json"))
        for name in ("code_set.npz", "lexicon.npz", "context.npz"):
            writer.add(name, (FIXTURE / "compiled" / name).read_bytes())
        writer.add("rules.json", np.load(FIXTURE / "compiled/rules.npz")["json"].tobytes())
        writer.manifest.format_version = 1
        writer.manifest.settings["tables"] = own_tables
    return folder


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return dxlens.load(write_format_1(tmp_path_factory.mktemp("old"), own_tables=True))


def suggested(coder, text):
    return {code.code for code in coder.predict(text).codes if code.suggested}


def test_it_keeps_its_version_and_labels_and_gains_the_newest_codes(old, coder):
    manifest = json.loads((old.bundle.path / "manifest.json").read_text())
    assert (manifest["format_version"], old.bundle.version) == (1, manifest["model_version"])
    assert CodeSet.load(old.bundle) is CodeSet.load(coder.bundle)
    assert suggested(old, "Diagnosis: Brugada syndrome.") == {"I49.81"}


@pytest.mark.parametrize(
    ("text", "with_own_rows", "without"),
    [
        ("Diagnosis: the silent killer.", {"I10"}, set()),
        ("Diagnosis: left trick knee.", {"M25.562"}, set()),
        ("Diagnosis: PAD.", {"F32.A"}, {"I73.9"}),
        ("Diagnosis: gout.", set(), {"M10.9"}),
        ("Diagnosis: nephric cyst.", {"N28.1"}, set()),
        ("Diagnosis: nada in the way of psoriasis.", set(), {"L40.9"}),
        ("Diagnosis: acne vulgaris.", {"L70.0", "L90.5"}, {"L70.0"}),
    ],
)
def test_the_users_rows_survive(old, coder, text, with_own_rows, without):
    assert (suggested(old, text), suggested(coder, text)) == (with_own_rows, without)


def test_the_users_heading_survives(old):
    excluded = old.predict("KINFOLK: Psoriasis.").excluded
    assert [(code.code, code.evidence[0].assertion) for code in excluded] == [("L40.9", "family")]


def test_the_rules_are_those_that_the_rows_give_today(old):
    code_set = CodeSet.load(old.bundle)
    assert Rulebook.load(old.bundle) == Rulebook.build(code_set, FIXTURE / "tables")
    assert Rulebook.load(old.bundle) != Rulebook.build(code_set)


def test_one_with_no_rows_of_its_own_answers_like_a_new_one(tmp_path, coder):
    plain = dxlens.load(write_format_1(tmp_path, own_tables=False))
    note = "Diagnoses: gout, PAD, plantar fasciitis, hypertension."
    assert plain.predict(note).codes == coder.predict(note).codes
