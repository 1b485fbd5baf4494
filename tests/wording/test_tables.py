import pytest

from dxlens.errors import InvalidInputError
from dxlens.nlp.lexicon.lexicon import Lexicon
from dxlens.terminology.code_set import code_set_of
from dxlens.terminology.phrases import icd9_positions
from dxlens.terminology.tables import read_rows
from dxlens.terminology.wording_tables import read_equivalents, read_hiding, read_synonyms


def test_every_listed_code_exists_and_is_billable(icd9, icd10):
    for table, column, code_set in (
        ("synonyms.tsv", "code", icd10),
        ("synonyms_icd9.tsv", "code", icd9),
        ("crosswalk.tsv", "icd10", icd10),
        ("crosswalk.tsv", "icd9", icd9),
    ):
        positions = {row[column]: code_set.position(row[column]) for row in read_rows(table)}
        unbillable = [c for c, at in positions.items() if at is None or not code_set.billable(at)]
        # A heading is named on purpose, where a rule tells its phrases from its default code's.
        headings = {
            "E11",
            "F17.20",
            "I42.0",
            "I42.8",
            "M72.2",
            "D69.1",
            "I48",
            "M19.9",
            "N17",
            "250",
            "427.3",
            "584",
        }
        assert set(unbillable) <= headings


def test_every_synonym_is_found_with_its_own_code(find):
    lost = [(code, text) for code, text, _ in read_synonyms(10, None) if find(text) != [code]]
    assert lost == []


def test_no_hiding_phrase_names_a_code(find):
    assert [row.phrase for row in read_hiding(None) if find(row.phrase)] == []


def test_every_synonym_reaches_icd9():
    in_icd9, position = icd9_positions(), code_set_of(10).position
    lost = {
        row["code"][:3] for row in read_rows("synonyms.tsv") if in_icd9[position(row["code"])] < 0
    }
    # ICD-9 has no weeks of gestation.
    assert lost == {"Z3A"}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("I10.77\tsilent killer", "has no code I10.77"),
        ("4019\tsilent killer", "not an ICD-10-CM code"),
        ("I10\t{silent|quiet killer", "write the choices"),
        ("I10\t" + "{a|b|c|d}" * 20, "at most 2000"),
        ("I10\t;", "no phrase"),
        ("I10\t???", "1 to 16 words"),
        ("I10\t" + "word " * 17, "1 to 16 words"),
        ("I10\tof the", "only fillers"),
    ],
)
def test_a_bad_synonym_is_refused_with_its_cause(icd10, tmp_path, row, cause):
    (tmp_path / "synonyms.tsv").write_text(f"code\tphrases\n{row}\n")
    with pytest.raises(InvalidInputError, match=cause):
        Lexicon.build(icd10, tmp_path)


def test_an_unknown_role_is_refused(tmp_path):
    (tmp_path / "equivalents.tsv").write_text("role\tmeaning\twords\nverb\tkidney\tnephric\n")
    with pytest.raises(InvalidInputError, match="'verb' is not a role"):
        read_equivalents(tmp_path)


@pytest.mark.parametrize(
    ("version", "table", "code"), [(None, "synonyms", "I10"), (10, "synonyms_icd9", "401.9")]
)
def test_synonyms_that_cannot_apply_are_refused(tmp_path, version, table, code):
    (tmp_path / f"{table}.tsv").write_text(f"code\tphrases\n{code}\tsilent killer\n")
    with pytest.raises(InvalidInputError, match="this model's labels are"):
        Lexicon.build(code_set_of(version, ["I10"]), tmp_path)
