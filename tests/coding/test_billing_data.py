"""The rules under a bundle whose labels are a hospital's own billing."""

from copy import copy

import numpy as np
import pytest

from dxlens.api.encounters import encounter_of
from dxlens.api.notes import Note
from dxlens.coding.rules.rulebook import Rulebook
from dxlens.errors import InvalidInputError
from dxlens.models.labels import Label, Labels
from dxlens.terminology.code_set import code_set_of


def select(coder, text, supports, chosen, rules=None):
    labels = [Label(code, support, []) for code, support in supports.items()]
    rules = rules or Rulebook.load(coder.bundle)
    composer = copy(coder.composer)
    composer.rulebook, composer.labels = rules, Labels(labels, False, billed=True)
    composer._pickers = {}
    note = Note(text, top_k=0)
    encounter = composer.open(encounter_of(note), *coder.scorer.score([note]))
    encounter.notes[0].chosen = np.isin(list(supports), chosen)
    return {code.code for code in composer.answer(encounter).codes}


def test_a_code_that_the_hospital_bills_is_no_catch_all(coder):
    assert select(coder, "He is in pain.", {"R52": 40}, ["R52"]) == {"R52"}
    assert select(coder, "He is in pain.", {"I10": 40}, []) == set()


def test_the_models_cannot_suggest_a_code_that_has_no_anchor(coder):
    assert select(coder, "Glucose was high. Gout.", {"N18.9": 200}, ["N18.9"]) == {"M10.9"}


def test_users_rows_extend_the_rules(coder, tmp_path):
    (tmp_path / "catch_all.csv").write_text("ICD;Codes;About\n10;m10.9;gout with no site\n")
    rules = Rulebook.build(coder.composer.code_set, tmp_path)
    assert select(coder, "Gout and asthma.", {"I10": 40}, [], rules) == {"J45.909"}


@pytest.mark.parametrize(("row", "cause"), [("10\tM109", "M109"), ("11\tM10.9", "9 or 10")])
def test_a_bad_row_names_its_table_and_the_cause(coder, tmp_path, row, cause):
    (tmp_path / "catch_all.tsv").write_text(f"icd\tcodes\tabout\n{row}\tgout\n")
    with pytest.raises(InvalidInputError, match=f"catch_all.tsv.*{cause}"):
        Rulebook.build(coder.composer.code_set, tmp_path)


def test_a_users_row_makes_one_phrase_state_two_codes(coder, tmp_path):
    (tmp_path / "implied.tsv").write_text("icd\tcode\talso\n10\tK70.30\tF10.20\n")
    rules = Rulebook.build(coder.composer.code_set, tmp_path)
    assert select(coder, "Alcoholic cirrhosis.", {"I10": 40}, [], rules) == {"K70.30", "F10.20"}


def test_a_column_of_one_word_refuses_another(coder, tmp_path):
    (tmp_path / "symptoms.tsv").write_text("icd\tcodes\tpart_of\tweight\n10\tR42\t\theavy\n")
    with pytest.raises(InvalidInputError, match=r"weight column of symptoms.tsv.*reportable"):
        Rulebook.build(coder.composer.code_set, tmp_path)


def test_the_tables_hold_rules_for_icd9():
    rules = Rulebook.build(code_set_of(9, ["401.9"]))
    assert rules.implied["584"] == ["585.9"]
