import os
import shutil
import signal
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from scipy.sparse import csr_matrix

import dxlens
from dxlens.errors import InvalidInputError, SetupError
from dxlens.io.bundle import Bundle
from dxlens.models.multirescnn.network import MultiResCNN
from dxlens.models.multirescnn.shape import PAPER_SHAPE
from dxlens_training.commands.train import train
from dxlens_training.corpora import load_corpus
from dxlens_training.network.fitting import fit_network
from tests.support.training import CONDITIONS, FILLER, TOPICS, coded_rows, topic_rows, write_table

COMMAND = [sys.executable, "-m", "dxlens", "train"]


def run(table, out, *options):
    arguments = [str(each) for each in (table, "--out", out, *options)]
    return CliRunner().invoke(train, arguments, catch_exceptions=False)


def suggested(coder, text):
    return {code.code: code for code in coder.predict(text).codes if code.suggested}


def test_a_bundle_of_codes_suggests_what_it_learned(coded_bundle):
    coder = dxlens.load(coded_bundle)
    for code, words in CONDITIONS.items():
        found = suggested(coder, f"Seen today. Has {words}.")
        assert list(found) == [code]
        assert min(found[code].scores.pdd, found[code].scores.multirescnn) > 0.5
    assert not suggested(coder, "Denies quartz colic. Seen in the garden.")


def test_a_bundle_of_topics_suggests_exactly_one(topic_bundle):
    coder = dxlens.load(topic_bundle)
    for topic, words in TOPICS.items():
        assert list(suggested(coder, words)) == [topic]
    codes = coder.predict("valve femur cornea").codes
    assert sum(code.suggested for code in codes) == 1
    assert sum(code.probability for code in codes) == pytest.approx(1, abs=1e-4)


def test_the_card_and_manifest_hold_the_scores_and_no_text(coded_bundle):
    model = dxlens.load(coded_bundle).model()
    assert not model.demo
    assert model.metrics["blended_micro_f1"] > 0.95
    assert f"| Micro-F1 | {model.metrics['blended_micro_f1']:.3f}" in model.card
    assert all(code.f1 > 0.8 for code in model.codes)
    assert "quartz" not in model.card
    assert "note-0" not in model.card


def test_the_same_seed_gives_the_same_bundle_in_another_process(
    topic_table, topic_bundle, tmp_path
):
    out = tmp_path / "model"
    other = os.environ | {"PYTHONHASHSEED": "7", "OMP_NUM_THREADS": "3", "DXLENS_REFIT": "false"}
    done = subprocess.run([*COMMAND, topic_table, "--out", out], capture_output=True, env=other)
    assert done.returncode == 0, done.stderr
    assert b"Balanced accuracy" in done.stdout
    assert b"Fold 5 of 5" in done.stderr
    assert Bundle(out).version == Bundle(topic_bundle).version


def test_an_interrupted_run_leaves_the_old_bundle(topic_table, topic_bundle, tmp_path):
    out = shutil.copytree(topic_bundle, tmp_path / "model")
    command = [*COMMAND, topic_table, "--out", out, "--seed", "5"]
    # A shell starts its background jobs with SIGINT ignored, and their children inherit that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        assert any("Fold 1" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode != 0
    assert Bundle(out).version == Bundle(topic_bundle).version
    assert list(tmp_path.iterdir()) == [out]


def test_the_seed_shapes_the_models_and_the_test_notes_do_not(topic_table, topic_bundle, tmp_path):
    records = load_corpus(topic_table).records
    rows = [{"id": r.id, "text": r.text, "label": r.labels[0], "split": r.split} for r in records]
    rows += [row | {"split": "test"} for row in topic_rows(4, seed=1)]
    run(write_table(tmp_path / "notes.csv", rows), tmp_path / "model")
    changed = (
        Bundle(tmp_path / "model").manifest.files.items()
        - Bundle(topic_bundle).manifest.files.items()
    )
    assert dict(changed).keys() <= {"model_card.md", "labels.json"}

    values, targets = csr_matrix(np.eye(4, dtype=np.float32)), np.eye(4, dtype=bool)
    first, second = (
        fit_network(values, targets, list("abcd"), [], exclusive=True, seed=seed) for seed in (0, 1)
    )
    assert not torch.equal(first.output, second.output)


def test_refit_trains_on_every_note_and_keeps_the_twins_scores(topic_table, topic_bundle, tmp_path):
    run(topic_table, tmp_path / "model", "--refit", "--demo")
    model, twin = dxlens.load(tmp_path / "model").model(), dxlens.load(topic_bundle).model()
    assert sum(code.support for code in model.codes) == 50 > sum(c.support for c in twin.codes)
    assert model.metrics == twin.metrics
    assert model.demo
    assert "twin" in model.card and "linear layer" in model.card


def test_the_paper_preset_is_servable(tmp_path):
    rows = [row | {"split": "train"} for row in topic_rows(12)]
    rows.append({"id": "new", "text": "valve", "label": "Heart", "split": "test"})
    run(write_table(tmp_path / "notes.csv", rows), tmp_path / "model", "--preset", "paper")
    coder = dxlens.load(tmp_path / "model")
    assert MultiResCNN.load(coder.bundle).shape == PAPER_SHAPE
    (reading,) = coder.featurizer.read([dxlens.Note(rows[0]["text"])])
    assert np.linalg.norm(reading.features.values) == pytest.approx(1)
    assert list(suggested(coder, rows[0]["text"])) == [rows[0]["label"]]


def test_own_tables_are_baked_in(tmp_path):
    tables = tmp_path / "tables"
    tables.mkdir()
    (tables / "synonyms.tsv").write_text("code\tphrases\nJ45.909\twheezy dragon\n")
    table = write_table(tmp_path / "notes.csv", coded_rows(30))
    run(table, tmp_path / "model", "--tables", tables)
    assert "J45.909" in suggested(dxlens.load(tmp_path / "model"), "Has wheezy dragon.")
    assert str(tmp_path) not in (tmp_path / "model" / "manifest.json").read_text()


def test_a_model_that_cannot_be_scored_says_so(tmp_path):
    rows = [row | {"split": "train"} for row in topic_rows(20)]
    rows.append({"id": "new", "text": "rash", "label": "Skin", "split": "test"})
    result = run(write_table(tmp_path / "notes.csv", rows), tmp_path / "model")
    assert "Not scored" in result.stdout
    assert "Not measured" in dxlens.load(tmp_path / "model").model().card


def test_notes_with_nothing_to_learn_get_a_message(tmp_path):
    rows = [{"text": word, "label": "ab"[at % 2]} for at, word in enumerate(FILLER)]
    with pytest.raises(InvalidInputError, match="nothing to learn"):
        run(write_table(tmp_path / "notes.csv", rows), tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_a_folder_of_other_files_is_refused_before_training(topic_table, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(InvalidInputError, match="not part of a bundle"):
        run(topic_table, tmp_path)
    assert (tmp_path / "thesis.txt").read_text() == "mine"


def test_cuda_trains_or_says_that_there_is_none(topic_table, tmp_path):
    if torch.cuda.is_available():
        run(topic_table, tmp_path / "model", "--device", "cuda")
        assert Bundle(tmp_path / "model").manifest.metrics["multirescnn_accuracy"] > 0.9
    else:
        with pytest.raises(SetupError, match="no CUDA device"):
            run(topic_table, tmp_path / "model", "--device", "cuda")
