"""`dxlens explain`."""

import json

import msgspec
import pytest
from click.testing import CliRunner

from dxlens.api.statuses import SOME_NOTES_FAILED
from dxlens.cli.explain import explain
from dxlens.errors import InvalidInputError, NotFoundError

NOTE = "[red]Known\x1b[2J hypertension\u202e[/red].\r\nAdmitted with fever, cough and vomiting."


@pytest.fixture(autouse=True)
def _shared_model(coder, monkeypatch):
    monkeypatch.setattr("dxlens.coder.load", lambda model: coder)


@pytest.fixture
def note(tmp_path):
    (tmp_path / "n1.txt").write_bytes(NOTE.encode())
    return tmp_path / "n1.txt"


@pytest.fixture
def table(tmp_path):
    rows = "id,text\na,Hypertension and fever.\nb, \nc,Hypertension with vomiting.\n"
    (tmp_path / "notes.csv").write_text(rows)
    return tmp_path / "notes.csv"


def run(*arguments):
    return CliRunner().invoke(explain, list(map(str, arguments)), catch_exceptions=False)


def test_a_person_sees_the_methods_the_verdict_and_the_counterfactual(note):
    shown = run(note, "--code", "I10").stdout
    for part in ("I10", "not for clinical use", "Gradient SHAP", "A random ranking", "no longer"):
        assert part in shown
    assert "[hypertension]" in shown and "[red]" in shown
    assert "\x1b" not in shown and "\u202e" not in shown


def test_a_withheld_code_shows_its_step_and_what_would_restore_it(note):
    note.write_text("Denies cough.")
    shown = run(note, "--code", "R05.9").stdout
    for part in ("withheld", "guideline", "Without “Denies”, R05.9 is suggested."):
        assert part in shown


def test_an_encounter_is_explained_whole(tmp_path):
    notes = [{"id": "a", "text": "Hypertension."}, {"id": "b", "text": "CKD stage 4."}]
    (tmp_path / "stay.jsonl").write_text(json.dumps({"id": "e1", "notes": notes}))
    result = json.loads(run(tmp_path / "stay.jsonl", "--json", "--code", "I12.9").stdout)
    assert (result["id"], result["status"]) == ("e1", "suggested")
    assert {span["note"] for span in result["evidence"]} == {"a", "b"}
    assert "b: " in run(tmp_path / "stay.jsonl", "--code", "I12.9").stdout


def test_json_is_the_librarys_result_under_the_notes_id(coder, note):
    printed = run(note, "--json", "--seed", 3, "--method", "gradient_shap", "--samples", 8).stdout
    expected = coder.explain(NOTE, seed=3, methods=["gradient_shap"], samples=8)
    assert json.loads(printed) == json.loads(msgspec.json.encode(expected)) | {"id": "n1"}


def test_a_table_gives_a_line_a_note_and_goes_on_after_a_bad_one(table):
    result = run(table, "--json", "--code", "I10")
    assert [json.loads(line)["id"] for line in result.stdout.splitlines()] == ["a", "c"]
    assert result.exit_code == SOME_NOTES_FAILED and "empty" in result.stderr


def test_global_explanations_list_the_commonest_code_first(table):
    codes = [json.loads(line) for line in run(table, "--global", "--json").stdout.splitlines()]
    assert (codes[0]["code"], codes[0]["notes"]) == ("I10", 2) and len(codes) > 1
    assert "over 2 notes" in run(table, "--global", "--code", "I10").stdout
    assert "suggested for any" in run(table, "--global", "--code", "K74.60").stderr


def test_what_cannot_be_explained_says_why(note, table, tmp_path):
    with pytest.raises(NotFoundError):
        run(note, "--code", "nonsense")
    with pytest.raises(InvalidInputError, match="steps"):
        run(note, "--steps", 10**6)
    with pytest.raises(InvalidInputError, match="one note"):
        run(table, "--html", tmp_path / "out.html")
    note.write_text("Zzz.")
    result = run(note)
    assert result.exit_code == 2 and "nothing to explain" in result.stderr


def test_html_holds_the_note_as_text(note, tmp_path):
    note.write_text("<script>alert(1)</script> Hypertension, é.", "utf-8")
    assert run(note, "--html", tmp_path / "out.html").exit_code == 0
    page = (tmp_path / "out.html").read_text("utf-8")
    assert "Hypertension" in page and "<script>alert" not in page
