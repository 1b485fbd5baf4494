"""The knowledge base, by query and through `dxlens patterns`."""

import csv
import json
import shutil
import subprocess
import sys

import numpy as np
import openpyxl
import pytest
from click.testing import CliRunner
from lxml import html

from dxlens.api.knowledge import PatternQuery
from dxlens.cli.patterns import patterns
from dxlens.errors import InvalidInputError, NotFoundError
from dxlens.io.bundle import Bundle, write_bundle
from dxlens.models.labels import Label, Labels
from dxlens.models.pdd.knowledge import KnowledgeBase
from dxlens.models.pdd.records import RECORDS_FILE
from dxlens.terminology.code_set import code_set_of
from dxlens_training.pdd.fitting import fit_pdd

LABELS = ["Heart", "Vessels", "=Lung"]
TERMS = ["angina", "stent", "<script>x</script>", "=wheeze\x1b[2J"]
RECORDS = np.arange(200)
CARDIAC, PULMONARY = RECORDS % 4 == 0, RECORDS % 4 == 1
STENTED = RECORDS % 8 == 0


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    values = np.column_stack([CARDIAC, STENTED, PULMONARY, PULMONARY & (RECORDS < 150)])
    targets = np.column_stack([CARDIAC & (RECORDS > 0), STENTED, PULMONARY])
    values[[1, 5], 2] = False
    path = tmp_path_factory.mktemp("pdd") / "model"
    with write_bundle(path) as writer:
        pdd = fit_pdd(values, targets, TERMS, exclusive=False)
        pdd.save(writer, [f"stay-{record}" for record in RECORDS])
        code_set_of(None, LABELS).save(writer)
        Labels([Label(code, 50, []) for code in LABELS], False, True).save(writer)
    return path


@pytest.fixture(scope="module")
def knowledge(model):
    return KnowledgeBase.load(Bundle(model))


@pytest.fixture
def without_records(model, tmp_path):
    return shutil.copytree(model, tmp_path / "copy", ignore=shutil.ignore_patterns(RECORDS_FILE))


def run(model, *arguments):
    arguments = ["--model", model, *arguments]
    return CliRunner().invoke(patterns, list(map(str, arguments)), catch_exceptions=False).output


def found(knowledge, **query):
    return knowledge.query(PatternQuery(**query)).patterns


def test_a_codes_patterns_come_heaviest_first(knowledge):
    listed = found(knowledge, code="heart")
    assert listed[0].conditions == ("angina: present",) and listed[0].support == 50


def test_search_reads_terms_and_codes_but_not_values(knowledge):
    assert {pattern.conditions for pattern in found(knowledge, q="STENT")} == {("stent: present",)}
    assert found(knowledge, q="lung") == sorted(found(knowledge, code="=Lung"), key=lambda p: p.id)
    assert not found(knowledge, q="present")


def test_pages_and_spaces_split_the_patterns(knowledge):
    whole = found(knowledge)
    assert found(knowledge, limit=2) + found(knowledge, offset=2) == whole
    spaces = sorted({pattern.unit[0] for pattern in whole})
    assert [each for space in spaces for each in found(knowledge, unit=str(space))] == whole
    assert knowledge.query(PatternQuery(limit=1)).total == len(whole)


@pytest.mark.parametrize(
    "query, error",
    [
        ({"code": "Skin"}, NotFoundError),
        ({"id": -1}, NotFoundError),
        ({"id": 2**70}, NotFoundError),
        ({"unit": "1.x"}, InvalidInputError),
        ({"unit": "1.1.1.1"}, InvalidInputError),
        ({"limit": 1_001}, InvalidInputError),
        ({"offset": -1}, InvalidInputError),
        ({"q": "a" * 201}, InvalidInputError),
    ],
)
def test_bad_queries_are_refused(knowledge, query, error):
    with pytest.raises(error):
        found(knowledge, **query)


def test_a_pattern_is_traced_to_its_records(knowledge, model):
    pattern = found(knowledge, code="Vessels")[0]
    assert pattern.records == []
    (traced,) = json.loads(run(model, "--id", pattern.id, "--json"))["patterns"]
    assert traced["records"] == [f"stay-{record}" for record in RECORDS[STENTED]]
    assert "stay-8 " in run(model, "--id", pattern.id)


def test_only_tracing_needs_the_file_of_records(without_records, tmp_path):
    assert "angina" in run(without_records) and "stay-" not in run(without_records, "--id", 0)
    run(without_records, "--out", tmp_path / "grid.html")
    assert ">Data<" not in (tmp_path / "grid.html").read_text("utf-8")
    for flag in ("--records", "--audit", "--clusters"):
        with pytest.raises(NotFoundError, match=RECORDS_FILE):
            run(without_records, flag)


def test_groups_clusters_and_the_audit_are_listed(model):
    assert {row["codes"] for row in json.loads(run(model, "--groups", "--json"))} == {
        "Heart; Vessels"
    }
    clusters = json.loads(run(model, "--clusters", "--json"))
    assert {(row["commonest_code"], row["records"]) for row in clusters} == {
        ("Heart", 50),
        ("=Lung", 50),
    }
    first, *others = json.loads(run(model, "--audit", "--code", "Heart", "--json"))
    assert (first["record"], first["verdict"], first["patterns_back"]) == (
        "stay-0",
        "mislabelled",
        "Heart",
    )
    assert [row["verdict"] for row in others] == ["correct"] * 49
    assert "97 correct, 1 mislabelled, 2 undecided, 100 outlier" in run(model, "--audit")


def test_a_term_cannot_drive_the_terminal(model):
    shown = run(model, "wheeze")
    assert "=wheeze" in shown and "\x1b" not in shown


def test_spreadsheets_hold_every_pattern_and_no_formula(knowledge, model, tmp_path):
    run(model, "--out", tmp_path / "all.csv")
    rows = list(csv.DictReader((tmp_path / "all.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == len(knowledge.table.weight)
    assert not any(cell.startswith("=") for row in rows for cell in row.values())

    run(model, "--records", "--out", tmp_path / "all.xlsx")
    book = openpyxl.load_workbook(tmp_path / "all.xlsx")
    assert book.sheetnames == ["patterns", "records", "units"]
    assert book["patterns"].max_row == len(rows) + 1 and book["records"].max_row == 101
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)


def test_the_grid_has_three_sections_and_names_records_only_on_request(model, tmp_path):
    run(model, "--out", tmp_path / "grid.html")
    page = html.parse(tmp_path / "grid.html")
    assert page.xpath("(//thead)[1]/tr[1]/th/text()") == ["Knowledge", "Pattern", "Data"]
    assert TERMS[2] in page.xpath("//th/span/text()") and not page.xpath("//script")
    assert "stay-" not in page.getroot().text_content()
    run(model, "--records", "--out", tmp_path / "grid.html")
    assert "stay-" in html.parse(tmp_path / "grid.html").getroot().text_content()


@pytest.mark.parametrize(
    "arguments", [["--out", "all.pdf"], ["--audit", "--groups"], ["--json", "--out", "all.csv"]]
)
def test_options_that_do_not_go_together_are_refused(model, arguments):
    with pytest.raises(InvalidInputError):
        run(model, *arguments)


def test_the_command_shows_the_demo_model():
    command = [sys.executable, "-m", "dxlens", "patterns", "--code", "e119", "--json"]
    page = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    heaviest = page["patterns"][0]
    assert heaviest["seeded"] and "E11.9" in [code["code"] for code in heaviest["codes"]]
