"""`dxlens predict`, run as users run it."""

import json
import signal
import subprocess
import sys
import time

import msgspec
import psutil
import pytest

from dxlens.io.bundle import Bundle, write_bundle
from dxlens.io.writer import write_csv

COMMAND = [sys.executable, "-m", "dxlens", "predict"]
TEXTS = ["Type 2 diabetes mellitus.", "No fever.\r\nPossible pneumonia.", "Café. Hypertension."]
MANY = 1300


def predict(*arguments, stdin=b""):
    done = subprocess.run([*COMMAND, *map(str, arguments)], input=stdin, capture_output=True)
    assert b"Traceback" not in done.stderr
    return done


def answers(content):
    return [json.loads(line) for line in content.splitlines()]


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    """Enough notes for the workers to start. Every thousandth is empty."""
    path = tmp_path_factory.mktemp("notes") / "many.csv"
    texts = [TEXTS[number % 3] * 2 * (number % 1000 != 5) for number in range(MANY)]
    write_csv(path, [["id", "text"], *([f"{n:05}", text] for n, text in enumerate(texts))])
    return path


@pytest.fixture(scope="module")
def all_lines(many):
    done = predict(many, "--json", "--workers", 1)
    assert done.returncode == 4
    return done.stdout.splitlines(keepends=True)


def test_json_is_the_librarys_answer_for_each_kind_of_input(tmp_path, coder):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "first.txt").write_bytes(TEXTS[1].encode())
    write_csv(tmp_path / "table.csv", [["Doc", "Body"], ["007", TEXTS[0]], ["", TEXTS[1]]])
    done = predict(
        *(tmp_path / "folder", tmp_path / "table.csv", "-", "--json", "--top-k", 2),
        *("--setting", "outpatient", "--text-column", "body", "--id-column", "doc"),
        stdin=TEXTS[2].encode(),
    )
    notes = {"first": TEXTS[1], "007": TEXTS[0], "table.csv:2": TEXTS[1], "": TEXTS[2]}
    assert done.returncode == 0
    assert done.stdout.splitlines() == [
        msgspec.json.encode(coder.predict(text, id=name, top_k=2, setting="outpatient"))
        for name, text in notes.items()
    ]


def test_a_person_sees_codes_and_errors(tmp_path):
    write_csv(tmp_path / "notes.csv", [["id", "text"], ["a", " "], ["b\x1b[2J", TEXTS[0]]])
    done = predict(tmp_path / "notes.csv")
    assert done.returncode == 4
    assert b"E11.9" in done.stdout
    assert b"\x1b" not in done.stdout
    assert b"notes.csv, line 2: The note is empty." in done.stderr


def test_bad_notes_get_error_lines_and_a_broken_file_keeps_what_came_before(tmp_path):
    (tmp_path / "scan.txt").write_bytes(b"\xff\xd8\xff\xe0\0\x10JFIF\0")
    lines = [{"id": "\ud800", "text": "a\ud800"}, {"id": "Zebediah " * 40, "text": "Asthma."}]
    (tmp_path / "odd.jsonl").write_text("\n".join(map(json.dumps, lines)))
    (tmp_path / "cut.csv").write_text('id,text\n1,Asthma.\n2,"Zebediah has')
    done = predict(tmp_path / "scan.txt", tmp_path / "odd.jsonl", tmp_path / "cut.csv", "--json")
    assert ["error" in answer for answer in answers(done.stdout)] == [True, True, True, False]
    assert (done.returncode, b"line 3" in done.stderr) == (2, True)
    assert b"Zebediah" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["absent.txt"], b"no file at"), (["-", "--shard", "3/2"], b"I/N"), (["-"], b"is empty")],
)
def test_bad_arguments(arguments, cause):
    done = predict(*arguments)
    assert (done.returncode, done.stdout, cause in done.stderr) == (2, b"", True)


def test_workers_keep_the_order_and_the_answers(many, all_lines):
    assert [answer["id"] for answer in map(json.loads, all_lines)] == [
        f"{number:05}" for number in range(MANY)
    ]
    done = predict(many, "--json", "--workers", 3)
    assert done.stdout.splitlines(keepends=True) == all_lines
    assert b"2 of 1,300 notes could not be coded" in done.stderr


def test_shards_resume_after_a_kill_and_write_each_result_once(many, all_lines, tmp_path):
    arguments = [many, "--out", tmp_path, "--workers", 2, "--shard"]
    partial = tmp_path / "shard-00001-of-00002.partial"
    with subprocess.Popen([*COMMAND, *map(str, arguments), "1/2"]) as process:
        while not (workers := psutil.Process(process.pid).children()):
            assert process.poll() is None
            time.sleep(0.002)
        process.send_signal(signal.SIGSTOP)
        try:
            assert b"Another process" in predict(*arguments, "1/2").stderr
        finally:
            process.kill()
    while any(w.is_running() and w.status() != psutil.STATUS_ZOMBIE for w in workers):
        time.sleep(0.01)
    assert not list(tmp_path.glob("*.jsonl"))
    partial.write_bytes(partial.read_bytes()[:-1])

    resumed = predict(*arguments, "1/2")
    assert (resumed.returncode, b"Resuming after" in resumed.stderr) == (4, True)
    assert predict(*arguments, "2/2").returncode == 0
    assert predict(*arguments, "1/2").returncode == 4
    even, odd = (path.read_bytes() for path in sorted(tmp_path.glob("*.jsonl")))
    assert (even, odd) == (b"".join(all_lines[::2]), b"".join(all_lines[1::2]))


def test_a_folder_refuses_another_model_input_or_option(tmp_path):
    notes, out = tmp_path / "notes.csv", tmp_path / "out"
    write_csv(notes, [["text"], [TEXTS[0]]])
    assert predict(notes, "--out", out, "--text-column", "body").returncode == 2
    assert predict(notes, "--out", out).returncode == 0
    before = {path: path.read_bytes() for path in out.iterdir()}

    demo = Bundle()
    with write_bundle(tmp_path / "other") as writer:
        for name in demo.manifest.files:
            writer.add(name, demo.read(name))
    write_csv(notes, [["text"], [TEXTS[2]]])
    done = predict(
        notes, "--out", out, "--model", tmp_path / "other", "--shard", "0/2", "--top-k", 1
    )
    assert (done.returncode, b"model, input, shards, top_k" in done.stderr) == (2, True)
    assert {path: path.read_bytes() for path in out.iterdir()} == before
