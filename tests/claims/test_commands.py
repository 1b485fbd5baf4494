"""`dxlens audit` and `dxlens check`, and the audit's benchmark."""

import csv
import json
import stat

import openpyxl
import pytest
from click.testing import CliRunner

from benchmarks.audit import measure
from dxlens.cli.audit import audit
from dxlens.cli.check import check
from dxlens.errors import InvalidInputError

TABLE = [
    ["stay", "text", "sex", "billed"],
    ["007", "Hypertension. No pneumonia.", "M", "I10; J18.9"],
    ["007", "CKD stage 4.", "M", "N18.4"],
    ["=1+1", "=Asthma.", "F", ""],
    ["bad", "Gout.", "F", "gout"],
]


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "stays.csv"
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows(TABLE)
    return path


def run(command, *arguments):
    return CliRunner().invoke(command, [str(each) for each in arguments], catch_exceptions=False)


def test_a_workbook_has_a_row_for_each_code_and_only_text(table):
    out = table.with_name("audit.xlsx")
    result = run(audit, table, "--encounter-column", "stay", "--out", out)
    assert result.exit_code == 4 and "1 of 3 claims" in result.stderr
    assert stat.S_IMODE(out.stat().st_mode) == 0o600
    book = openpyxl.load_workbook(out)
    header, *rows = book["Audit"].values
    rows = [dict(zip(header, row, strict=True)) for row in rows]
    assert [(row["id"], row["verdict"], row["code"] or None) for row in rows] == [
        ("007", "unsupported", "J18.9"),
        ("007", "more_specific", "I10"),
        ("007", "supported", "N18.4"),
        ("=1+1", "missing", "J45.909"),
        ("bad", "error", None),
    ]
    assert "No [pneumonia]" in rows[0]["evidence"] and rows[1]["replacement"] == "I12.9"
    assert {cell.data_type for row in book["Audit"] for cell in row if cell.value} == {"s"}
    assert book["Audit"].auto_filter.ref
    assert list(book["By code"].values)[-1][::5] == ("N18.4", 1)


def test_json_lines_go_into_a_csv(tmp_path):
    lines = [
        {"id": "a", "notes": [{"id": "n1", "text": "=Asthma."}], "billed": ["J45909"]},
        {"id": "b", "text": "Seen today.", "billed": []},
    ]
    source, out = tmp_path / "stays.jsonl", tmp_path / "audit.csv"
    source.write_text("\n".join(map(json.dumps, lines)))
    assert run(audit, source, "--out", out).exit_code == 0
    first, second = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert (first["verdict"], first["note"], first["evidence"]) == (
        "supported",
        "n1",
        "'=[Asthma].",
    )
    assert (first["drg_differs"], second["verdict"]) == ("no", "no_codes")


def test_what_cannot_be_audited_is_refused_and_writes_nothing(table):
    out = table.with_name("audit.csv")
    for cause, arguments in {
        "codes": ("--billed-column", "codes", "--out", out),
        ".csv or .xlsx": ("--out", table.with_name("audit.txt")),
        "input": ("--out", table),
    }.items():
        with pytest.raises(InvalidInputError, match=cause):
            run(audit, table, *arguments)
    assert list(table.parent.iterdir()) == [table]


def test_check_shows_the_edits_and_the_drg(coder):
    arguments = ["J18.9", "L89.154:n", "N83.201", "--sex", "male", "--date", "2026-11-07"]
    shown = run(check, *arguments).stdout
    assert "POA N, MCC" in shown and "recorded sex is male" in shown and "MS-DRG 195" in shown
    assert json.loads(run(check, *arguments, "--json").stdout)["drg"]["code"] == "195"


def test_the_benchmark_counts_only_the_faults_that_the_audit_finds(coder):
    plain = {"Asthma.": "J45.909", "Hypertension.": "I10", "Hypothyroidism.": "E03.9"}
    cases = [{"notes": [text], "gold": [code]} for text, code in plain.items()] * 7
    counts = measure(coder, cases, 1)
    for name in ("False codes found", "Dropped codes found"):
        assert counts[name, "found"] == counts[name, "all"] > 0
    blank = measure(coder, [case | {"notes": ["Seen today."]} for case in cases], 1)
    assert blank["Dropped codes found", "found"] == 0
