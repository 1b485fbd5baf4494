import csv
import json
import shutil

import pytest
from click.testing import CliRunner

from dxlens.errors import InvalidInputError
from dxlens.io.bundle import DEMO, Bundle
from dxlens_training.commands.evaluate import evaluate
from dxlens_training.evaluation import seen
from tests.decision.planted import write as write_lines
from tests.support.training import coded_rows, topic_rows, write_table


def run(table, model, *options):
    arguments = [str(table), "--model", str(model), *options]
    return CliRunner().invoke(evaluate, arguments, catch_exceptions=False)


def report(table, model, *options):
    return json.loads(run(table, model, "--json", *options).stdout)


def test_on_the_training_file_it_repeats_the_cards_scores(coded_table, coded_bundle):
    found, metrics = report(coded_table, coded_bundle), Bundle(coded_bundle).manifest.metrics
    assert found["held_out"]
    assert found["notes"] == 20
    for model, scores in found["models"].items():
        assert {"micro_f1", "map", "calibration_error"} <= scores.keys()
        assert all(score["value"] == metrics[f"{model}_{name}"] for name, score in scores.items())


def test_it_scores_the_suggestions_that_users_get(coded_bundle, tmp_path):
    rows = [
        {"text": "Has asthma and hypertension.", "labels": "J45.909"},
        {"text": "Has asthma. No hypertension.", "labels": "J45.909;I10"},
        {"text": "Has psoriasis.", "labels": "L40.9;G35.D"},
    ]
    table = write_table(tmp_path / "notes.csv", rows)
    found = report(table, coded_bundle)
    # Asthma is right twice, hypertension wrong once and missed once; psoriasis is only wording.
    assert found["models"]["blended"]["micro_f1"]["value"] == pytest.approx(4 / 6, abs=1e-4)
    assert found["all_codes"]["micro_f1"]["value"] == pytest.approx(6 / 9, abs=1e-4)
    by_code = {row["code"]: row for row in found["codes"]}
    assert (by_code["I10"]["support"], by_code["I10"]["suggested"]) == (1, 1)
    assert (by_code["I10"]["f1"]["value"], by_code["J45.909"]["f1"]["value"]) == (0, 1)
    every_mention = report(table, coded_bundle, "--all-mentions")
    assert every_mention["models"]["blended"]["recall"]["value"] == 1


ROWS = [
    {"id": "a", "text": "Asthma. No hypertension.", "labels": ["J45.909", "I10"]},
    {"id": "b", "text": "=1+1 Psoriasis and quartz colic.", "labels": ["N20.0"]},
    {"id": "c", "text": "Headache. No fever.", "labels": ["R51"]},
]


def test_it_leads_with_all_codes_and_lists_unlearned_ones(coded_bundle, tmp_path):
    table = write_lines(tmp_path / "notes.jsonl", ROWS)
    printed = run(table, coded_bundle).stdout
    assert printed.index("Served, all") < printed.index("PDD")
    assert "could pass unreviewed" in printed
    found = report(table, coded_bundle)
    assert found["all_codes"]["micro_f1"]["value"] == pytest.approx(6 / 8)
    by_code = {row["code"]: row for row in found["codes"]}
    assert (by_code["L40.9"]["learned"], by_code["L40.9"]["suggested"]) == (False, 1)
    assert by_code["R51"]["recall"] == 1


def test_it_shows_what_a_rule_gains_and_costs(tmp_path):
    rules = report(write_lines(tmp_path / "notes.jsonl", ROWS), DEMO)["rules"]
    assert sum(rule["withheld_wrongly"] for rule in rules) == 1
    (costly,) = (rule for rule in rules if rule["withheld_wrongly"])
    assert (costly["guideline"], costly["withheld_rightly"]) == ("I.A.19", 1)


def test_it_writes_the_errors_with_their_evidence(tmp_path):
    table, path = write_lines(tmp_path / "notes.jsonl", ROWS), tmp_path / "errors.csv"
    run(table, DEMO, "--errors", str(path))
    rows = {row["code"]: row for row in csv.DictReader(path.read_text("utf-8-sig").splitlines())}
    assert (rows["I10"]["error"], rows["I10"]["reason"]) == ("missed", "negated")
    assert rows["I10"]["evidence"] == "Asthma. No [hypertension]."
    assert rows["L40.9"]["evidence"].startswith("'=1+1 [Psoriasis]")
    assert rows["N20.0"]["reason"] == "not_found"
    assert path.stat().st_mode & 0o077 == 0
    with pytest.raises(InvalidInputError, match="must end in"):
        run(table, DEMO, "--errors", str(tmp_path / "errors.txt"))


def test_two_models_are_scored_on_the_same_notes(coded_bundle, topic_bundle, tmp_path):
    table = write_lines(tmp_path / "notes.jsonl", [*ROWS, *coded_rows(5)])
    found = report(table, coded_bundle, "--against", "demo")
    assert found["notes"] < 8
    assert found["comparison"]["difference"]["recall"]["value"] > 0
    changed = {change["id"]: change for change in found["comparison"]["changed"]}
    assert changed["b"]["added_right"] == ["N20.0"]
    same = report(table, coded_bundle, "--against", str(coded_bundle))["comparison"]
    assert (same["changed"], same["difference"]["micro_f1"]) == (
        [],
        {"value": 0, "low": 0, "high": 0},
    )
    with pytest.raises(InvalidInputError, match="same kind of label"):
        run(table, coded_bundle, "--against", str(topic_bundle))


def test_it_scores_encounters_in_their_setting(tmp_path):
    notes = [{"text": "Hypertension."}, {"text": "CKD stage 4. Possible pneumonia."}]
    table = write_lines(tmp_path / "e.jsonl", [{"notes": notes, "labels": ["I12.9", "N18.4"]}])
    assert report(table, DEMO, "--setting", "outpatient")["all_codes"]["micro_f1"]["value"] == 1
    assert report(table, DEMO)["all_codes"]["precision"]["value"] < 1


def test_a_training_patients_other_notes_are_left_out(coded_bundle, tmp_path):
    old = [row | {"patient": "known"} for row in coded_rows(10)]
    new = [row | {"patient": f"new {at}"} for at, row in enumerate(coded_rows(6, seed=1))]
    new[0]["patient"] = "known"
    result = run(write_table(tmp_path / "notes.csv", old + new), coded_bundle, "--json")
    assert json.loads(result.stdout)["notes"] == 5
    assert "Left out 11" in result.stderr


def test_scores_on_training_notes_are_marked(topic_table, topic_bundle):
    result = run(topic_table, topic_bundle, "--split", "train", "--json")
    assert json.loads(result.stdout)["held_out"] is False
    assert "far too good" in result.stderr


def test_a_bundle_without_its_note_hashes_claims_nothing(topic_table, topic_bundle, tmp_path):
    model = shutil.copytree(topic_bundle, tmp_path / "model")
    (model / seen.FILE).unlink()
    assert report(topic_table, model)["held_out"] is None


def test_the_tables_show_each_model_and_label(topic_bundle, tmp_path):
    printed = run(write_table(tmp_path / "new.csv", topic_rows(30, seed=3)), topic_bundle).stdout
    for expected in ("30 held-out notes", "PDD", "MultiResCNN", "Balanced accuracy", "MAP", "Eye"):
        assert expected in printed


def test_data_of_another_task_gets_a_message(coded_table, topic_bundle):
    with pytest.raises(InvalidInputError, match="none of the model's labels"):
        run(coded_table, topic_bundle)


def test_the_demo_is_small_wide_and_says_what_it_is(coder):
    model = coder.model()
    assert sum(file.stat().st_size for file in coder.bundle.path.iterdir()) < 10_000_000
    assert len(model.codes) >= 350
    for fact in ("750 machine-translated case reports", "not for clinical use", "twin", "CC BY"):
        assert fact in model.card


def test_a_demo_code_does_not_fade_under_unrelated_text(coder):
    note = "Admitted with pneumonia. She has asthma, hypertension and anemia."
    unrelated = " The wound was closed in layers and the count was correct." * 180
    before, after = (
        {code.code: code.scores for code in coder.predict(text).codes if code.suggested}
        for text in (note, f"{unrelated}\n\n{note}")
    )
    assert len(before) == 4
    for code, scores in before.items():
        assert after[code].pdd + after[code].multirescnn > scores.pdd + scores.multirescnn - 0.1
