import pytest
from click.testing import CliRunner

import dxlens
from dxlens.errors import InvalidInputError
from dxlens.io.bundle import CARD, Bundle
from dxlens_training.commands.extend import extend

TABLES = {
    "synonyms.tsv": "code\tphrases\ni10\tsilent killer; HTN\nM25529\tdodgy elbow\nF32.A\tPAD\n",
    "hiding.tsv": "phrases\nasthma action plan; gout\n",
    "equivalents.csv": "role,meaning,words\nword,kidney,nephric\n",
}


def run(*arguments):
    return CliRunner().invoke(extend, list(map(str, arguments)), catch_exceptions=False)


def suggested(coder, text):
    return {code.code: code.basis for code in coder.predict(text).codes if code.suggested}


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    tables, out = tmp_path_factory.mktemp("tables"), tmp_path_factory.mktemp("models") / "new"
    for name, content in TABLES.items():
        (tables / name).write_text(content)
    assert run("--tables", tables, "--out", out).exit_code == 0
    return dxlens.load(out)


def test_a_new_synonym_reaches_the_trained_models(coder, extended):
    assert suggested(coder, "Diagnosis: the silent killer.") == {}
    assert suggested(extended, "Diagnosis: the silent killer.") == {"I10": "model"}


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("left dodgy elbow", {"M25.522"}),
        ("nephric abscess", {"N15.1"}),
        ("PAD", {"F32.A"}),
        ("asthma action plan", set()),
        ("gout", set()),
    ],
)
def test_own_rows_add_to_the_built_in_ones_and_overrule_them(extended, text, codes):
    by_wording = {
        code
        for code, basis in suggested(extended, f"Diagnosis: {text}.").items()
        if basis != "model"
    }
    assert by_wording == codes


def test_listing_an_abbreviation_does_not_cost_the_word_that_it_stands_for(extended):
    assert suggested(extended, "Diagnosis: hypertension.") == {"I10": "model"}


def test_the_models_stay_and_the_card_tells_of_the_change(extended):
    before, after = Bundle(), extended.bundle
    assert after.version != before.version and after.demo
    assert after.manifest.files.keys() == before.manifest.files.keys()
    assert after.manifest.optional_files == before.manifest.optional_files
    assert all(after.read(name) == before.read(name) for name in ("pdd.npz", "network.onnx"))
    assert before.version in after.read(CARD).decode()


def test_own_rows_are_not_lost_by_leaving_out_the_tables(extended, tmp_path):
    with pytest.raises(InvalidInputError, match="--tables"):
        run("--model", extended.bundle.path, "--out", tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_a_folder_of_other_files_is_not_overwritten(tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    with pytest.raises(InvalidInputError, match="not part of a bundle"):
        run("--out", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]
