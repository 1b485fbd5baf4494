"""`dxlens predict` on folders, documents and encounters, and its flat files."""

import csv
import hashlib
import json
import os
import pty
import stat
import subprocess
import sys

import openpyxl
import pyarrow.parquet
import pytest
from click.testing import CliRunner

from dxlens.cli import predict as command
from dxlens.errors import DxlensError
from dxlens.io.writer import write_csv
from tests.support.documents import ccda, hl7, obx, pdf, word

STAY = [
    {"id": "n1", "type": "admission", "date": "2026-11-03", "text": "Possible pneumonia. HTN."},
    {"id": "n2", "type": "discharge", "date": "2026-11-07", "text": "CKD 4. Pneumonia ruled out."},
]


@pytest.fixture
def run(coder, monkeypatch, tmp_path):
    """In this process and on its coder, since starting each takes a second."""
    monkeypatch.setattr(command, "_load", lambda model: coder)
    monkeypatch.setattr(command, "_prepare_process", lambda: None)
    monkeypatch.chdir(tmp_path)
    return lambda *given: CliRunner().invoke(command.predict, given, catch_exceptions=False)


@pytest.fixture
def answers(run):
    return lambda *given: [json.loads(line) for line in run(*given, "--json").stdout.splitlines()]


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def suggested(answer):
    return [code["code"] for code in answer["codes"] if code["suggested"]]


def test_a_folder_is_read_whole_under_ids_that_cannot_collide(tmp_path, run):
    notes = {
        "a.docx": word("Asthma"),
        "a.hl7": hl7(obx("Asthma")),
        "a.md": "# Asthma",
        "a.pdf": pdf("Asthma"),
        "a.pdf.txt": "Asthma".encode("utf-16"),
        "a.txt": r"{\rtf1 Asthma}",
        "sub/a.txt": "Asthma",
        "sub/a.xml": ccda(("Assessment", "Asthma")),
        "t.csv": "id,text\na,Asthma\nb,{\\rtf1 Asthma}\n",
    }
    others = dict.fromkeys([".hidden.txt", ".git/a.txt", "~$a.docx", "scan.png", "x.tif"], "Gout")
    save(tmp_path / "in", notes | others | {"wards.csv": "id,name\n1,East\n"})
    done = run("in", "--json")
    found = [json.loads(line) for line in done.stdout.splitlines()]
    assert [answer["id"] for answer in found] == [
        *("in/a.docx", "in/a.hl7", "in/a.md", "in/a.pdf", "a.pdf", "a"),
        *("in/sub/a.txt", "in/sub/a.xml", "in/t.csv:a", "in/t.csv:b"),
    ]
    assert all(suggested(answer) == ["J45.909"] for answer in found)
    assert done.exit_code == 0
    assert "Skipped 2: files of a kind" in done.stderr
    assert "Skipped 1: tables without" in done.stderr


def test_its_own_output_is_never_input(tmp_path, run, answers):
    save(tmp_path / "in", {"t.csv": "text\nAsthma\n"})
    for _ in range(2):
        assert run("in", "--out", "in/codes.csv", "--keep", "text").exit_code == 0
        assert run("in", "--out", "in/results").exit_code == 0
    assert [answer["id"] for answer in answers("in")] == ["in/t.csv:1"]
    (tmp_path / "link.csv").symlink_to("in/t.csv")
    for given, out in (("in", "in/t.csv"), ("in/t.csv", "link.csv")):
        with pytest.raises(DxlensError, match="is an input"):
            run(given, "--out", out)


def test_a_message_replaces_or_cancels_one_in_another_file(tmp_path, answers):
    messages = {
        "1.hl7": hl7(obx("Gout")),
        "2.hl7": hl7(obx("Asthma"), kind="MDM^T10", document="d2", f13="d1"),
        "3.hl7": hl7(obx("Gout"), document="d3") + hl7(obx("Asthma"), patient="p9"),
        "4.hl7": hl7(kind="MDM^T11", document="d3"),
    }
    save(tmp_path / "in", messages)
    found = {answer["id"]: suggested(answer) for answer in answers("in")}
    assert found == {"in/2.hl7": ["J45.909"], "in/3.hl7:2": ["J45.909"]}


def test_a_documents_own_patient_and_dates_outrank_the_options(tmp_path, answers, coder):
    save(tmp_path, {"a.xml": ccda(("Assessment", "Ovarian cyst. Probable gout.")), "b.txt": "Gout"})
    own, plain = answers("a.xml", "b.txt", "--age", "5", "--sex", "female", "--date", "2025-01-02")
    note = {"text": "Assessment:\n\nOvarian cyst. Probable gout.", "id": own["id"]}
    facts = {"patient": {"age": 64, "sex": "male"}, "date": "2026-11-07", "setting": "outpatient"}
    expected = coder.predict_encounter([note | {"type": "progress"}], id=own["id"], **facts)
    assert own == expected.to_dict()
    facts = {"patient": {"age": 5, "sex": "female"}, "date": "2025-01-02"}
    assert plain == coder.predict("Gout", id="b", **facts).to_dict()


def test_an_encounter_is_the_same_from_a_line_a_table_and_the_library(tmp_path, answers, coder):
    facts = {"id": "e1", "patient": {"age": 71, "sex": "female"}, "date": "2026-11-07"}
    (tmp_path / "a.jsonl").write_text(json.dumps(facts | {"notes": STAY, "gold": []}))
    rows = [
        ["Stay", "id", "Note type", "When", "age", "sex", "text"],
        ["e1", "n1", "H&P", "2026-11-03 08:00:00", "71", "F", STAY[0]["text"]],
        ["e2", "n3", "", "", "", "", "Gout"],
        ["e1", "n2", "Discharge Summary", "2026/11/7", "", "F", STAY[1]["text"]],
    ]
    write_csv(tmp_path / "a.csv", rows)
    first, second = answers("a.csv", "--encounter-column", "stay", "--date-column", "when")
    assert first == answers("a.jsonl")[0] == coder.predict_encounter(STAY, **facts).to_dict()
    assert (second["id"], suggested(second)) == ("e2", ["M10.9"])


@pytest.mark.parametrize(
    ("column", "cells", "cause"),
    [
        ("patient", ["p1", "p2"], "different patients"),
        ("sex", ["F", "M"], "differ in sex"),
        ("sex", ["Zebediah", ""], "`sex` must be"),
        ("date", ["01/02/2026", ""], "year first"),
    ],
)
def test_a_bad_encounter_gets_an_error_and_the_next_is_coded(
    tmp_path, answers, column, cells, cause
):
    rows = [["e1", cell, "Gout"] for cell in cells]
    write_csv(tmp_path / "a.csv", [["stay", column, "text"], *rows, ["e2", "", "Gout"]])
    bad, good = answers("a.csv", "--encounter-column", "stay")
    assert cause in bad["error"]["message"]
    assert "Zebediah" not in bad["error"]["message"]
    assert suggested(good) == ["M10.9"]


def rows_of(path):
    if path.suffix == ".parquet":
        return pyarrow.parquet.read_table(path).to_pylist()
    if path.suffix == ".csv":
        return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    header, *rows = openpyxl.load_workbook(path).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.xlsx"])
def test_a_flat_file_accounts_for_every_note_and_is_private(tmp_path, run, name):
    save(
        tmp_path, {"a.csv": "id,code,text\n007,0389,Asthma. Gout.\n2,x,Well.\n3,y,\n", name: "old"}
    )
    assert run("a.csv", "--out", name, "--keep", "code").exit_code == 4
    rows = rows_of(tmp_path / name)
    assert {(r["id"], r["input_code"], r["code"] or "", bool(r["error"])) for r in rows} == {
        *(("007", "0389", code, False) for code in ("J45.909", "M10.9")),
        ("2", "x", "", False),
        ("3", "y", "", True),
    }
    assert stat.S_IMODE((tmp_path / name).stat().st_mode) == 0o600


def test_a_shard_run_keeps_its_date_and_terminology(tmp_path, run):
    save(tmp_path, {"a.csv": "text\nAsthma\nGout\n"})
    run("a.csv", "--out", "out", "--shard", "0/2", "--date", "2025-01-02")
    run("a.csv", "--out", "out", "--shard", "1/2")
    shards = sorted((tmp_path / "out").glob("*.jsonl"))
    assert len({json.loads(path.read_text())["code_set_version"] for path in shards}) == 1
    assert {stat.S_IMODE(path.stat().st_mode) for path in shards} == {0o600}
    with pytest.raises(DxlensError, match="differs in: date"):
        run("a.csv", "--out", "out", "--shard", "0/2", "--date", "2026-01-02")
    record = tmp_path / "out/run.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"terminology": "older"}))
    with pytest.raises(DxlensError, match="differs in: terminology"):
        run("a.csv", "--out", "out", "--shard", "0/2")


def test_a_shard_folder_of_the_first_release_resumes(tmp_path, run):
    save(tmp_path / "in", {"a.txt": "Gout", "b.txt": "Asthma", "c.pdf": pdf("Gout")})
    hashed = b"".join(
        n + hashlib.sha256(t).digest() for n, t in [(b"a.txt", b"Gout"), (b"b.txt", b"Asthma")]
    )
    record = {"model": "1a8061246f47", "input": hashlib.sha256(hashed).hexdigest(), "shards": 1}
    record |= {"text_column": "text", "id_column": None, "encoding": "utf-8-sig", "top_k": 10}
    record |= {"setting": "inpatient", "all_mentions": False}
    partial = {"shard-00000-of-00001.partial": '{"id":"a"}\n{"id":"b","mod'}
    save(tmp_path / "out", partial | {"run.json": json.dumps(record)})
    assert "An earlier release" in run("in", "--out", "out").stderr
    assert run("in", "--out", "out").exit_code == 0
    kept, added = (tmp_path / "out/shard-00000-of-00001.jsonl").read_text().splitlines()
    assert (kept, suggested(json.loads(added))) == ('{"id":"a"}', ["J45.909"])


def test_a_terminal_gets_a_bar_and_workers_read_documents(tmp_path):
    save(tmp_path / "in", {f"{number:03}.pdf": pdf("Asthma") for number in range(200)})
    arguments = ["predict", tmp_path / "in", "--out", tmp_path / "out.csv", "--workers", "2"]
    screen, terminal = pty.openpty()
    command_line = [sys.executable, "-m", "dxlens", *arguments]
    subprocess.run(command_line, stderr=terminal, check=True, env=os.environ | {"TERM": "xterm"})
    assert b"100%" in os.read(screen, 1 << 16)
    os.close(screen)
    os.close(terminal)
    assert [row["code"] for row in rows_of(tmp_path / "out.csv")] == ["J45.909"] * 200
