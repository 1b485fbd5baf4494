"""`dxlens benchmark` on a small planted corpus: killed, resumed, and read in a browser."""

import csv
import os
import random
import shutil
import subprocess
import sys
import time
import warnings
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from playwright.sync_api import sync_playwright

from dxlens.errors import ConflictError, InvalidInputError
from dxlens.io.writer import write_csv
from dxlens_training.commands.benchmark import benchmark

MARKED_UP = "<img src=x onerror=alert(1)>"
SIGNS = {
    "Cardiology": ["angina", "stent", "troponin", "murmur"],
    "Urology": ["bladder", "prostate", "catheter", "ureter"],
    MARKED_UP: ["femur", "cast", "tendon", "knee"],
}
COMMON = ["patient", "today", "stable", "plan", "clinic", "review", "exam", "normal"]


def write_notes(path, count=150):
    rng, rows = random.Random(0), [["id", "text", "label"]]
    for number in range(count):
        label = list(SIGNS)[number % 3]
        words = rng.sample(SIGNS[label], 3) + rng.choices(COMMON, k=6)
        # A word of one patient's, which nothing may repeat.
        name = "zebediah" + "".join(chr(97 + int(digit)) for digit in str(number))
        rows.append([f"n{number}", ". ".join([*words, name]), label])
    write_csv(path, rows)
    return path


def table(out, name):
    with (out / f"{name}.csv").open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.fixture(scope="module")
def study(tmp_path_factory, namer):
    folder = tmp_path_factory.mktemp("study")
    out, notes = folder / "out", write_notes(folder / "notes.csv")
    arguments = [str(notes), "--out", str(out), "--epochs", "6", "--explained", "2"]
    arguments += ["--topic-endpoint", f"{namer.url}/v1", "--topic-model", "local"]
    key = {"DXLENS_TOPIC_KEY": "hunter2"}
    namer.requests.clear()
    command = [sys.executable, "-m", "dxlens", "benchmark", *arguments]
    with subprocess.Popen(command, env=os.environ | key) as process:
        while not (out / "steps" / "topics-gru.msgpack").exists():
            assert process.poll() is None
            time.sleep(0.05)
        process.kill()
    before = {path: path.stat().st_mtime_ns for path in out.glob("steps/*.msgpack")}
    assert not (out / "report.html").exists()
    # In this process, which has imported the libraries already.
    with warnings.catch_warnings(record=True) as warned:
        done = CliRunner().invoke(benchmark, arguments, env=key, catch_exceptions=False)
    assert not [each for each in warned if not issubclass(each.category, DeprecationWarning)]
    return SimpleNamespace(out=out, notes=notes, before=before, done=done, asked=namer.requests[:])


def test_a_killed_run_resumes(study):
    assert {path: path.stat().st_mtime_ns for path in study.before} == study.before
    assert "report.html" in study.done.stdout


def test_other_data_or_settings_cannot_resume(study, tmp_path):
    other = write_notes(tmp_path / "other.csv", 149)
    arguments = [str(other), "--out", str(study.out), "--epochs", "6", "--explained", "4"]
    with pytest.raises(ConflictError, match="data, explained"):
        benchmark.main(arguments, standalone_mode=False)


def test_too_few_notes_are_refused_before_any_work(tmp_path):
    arguments = [str(write_notes(tmp_path / "few.csv", 9)), "--out", str(tmp_path / "out")]
    with pytest.raises(InvalidInputError, match="Too few examples"):
        benchmark.main(arguments, standalone_mode=False)
    assert not (tmp_path / "out").exists()


def test_a_users_file_is_never_replaced(tmp_path):
    arguments = [str(write_notes(tmp_path / "claims.csv")), "--out", str(tmp_path)]
    with pytest.raises(InvalidInputError, match=r"would replace .*claims\.csv"):
        benchmark.main(arguments, standalone_mode=False)


def test_every_model_finds_the_planted_signs(study):
    rows = table(study.out, "models")
    assert (len(rows), len(rows[0])) == (4 * 10 + 1, 2 + 9)
    scores = {r["Model"]: float(r["Balanced accuracy"]) for r in rows if "bigrams" in r["Features"]}
    assert len(scores) == 10
    assert min(scores.values()) > 0.6, scores


def test_shuffled_labels_score_about_chance(study):
    controls = table(study.out, "pdd_controls")
    assert sum(float(row["Shuffled labels, held out"]) for row in controls) / len(controls) < 0.5


def test_attributions_name_the_signs_and_beat_a_random_ranking(study):
    best = {}
    for row in table(study.out, "top_features"):
        best.setdefault((row["Code"], row["Method"]), row["Feature"])
    assert len(best) == 9
    assert all(feature in SIGNS[code] for (code, _), feature in best.items())
    *methods, chance = (float(row["Average"]) for row in table(study.out, "faithfulness")[:4])
    assert min(methods) > chance


def test_the_endpoint_is_sent_each_topics_terms_once_and_nothing_else(study):
    topics = table(study.out, "topics")
    assert len(topics) == 50
    for topic, (_, key, body) in zip(topics, study.asked, strict=True):
        assert (key, body.keys()) == ("Bearer hunter2", {"model", "messages"})
        assert [message["content"] for message in body["messages"][1:]] == [topic["Top terms"]]
    assert topics[0]["Name"] == "'=<b>Topic 1</b>"


def test_the_folder_holds_no_rare_word_and_no_key(study):
    contents = b"".join(path.read_bytes() for path in study.out.rglob("*") if path.is_file())
    assert b"zebediah" not in contents.lower()
    assert b"hunter2" not in contents


def test_the_report_works_alone_and_offline(study, tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    report = shutil.copy(study.out / "report.html", tmp_path)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        faults, requests = [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"file://{report}")
        topics = page.frame_locator("iframe")
        topics.get_by_text("Next Topic").click()
        assert topics.get_by_text("Most Relevant Terms for Topic 1").is_visible()
        assert topics.locator("circle.dot").count() == 50
        assert page.locator("summary", has_text=MARKED_UP).is_visible()
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
        assert (faults, requests) == ([], [f"file://{report}"])
