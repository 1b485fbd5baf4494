"""Trains, scores the test split, and writes the bundle."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

from rich.progress import Progress

from dxlens.coder import load
from dxlens.errors import InvalidInputError
from dxlens.io.bundle import CARD, check_destination, write_bundle
from dxlens.models.labels import Labels
from dxlens_training.corpora import Corpus
from dxlens_training.evaluation.report import Report
from dxlens_training.evaluation.scoring import evaluate_records
from dxlens_training.fitting.card import write_card
from dxlens_training.fitting.parts import Parts, fit_parts
from dxlens_training.fitting.settings import TrainingSettings
from dxlens_training.network.fitting import check_device
from dxlens_training.progress import counter


def train_bundle(
    corpus: Corpus, out: Path, settings: TrainingSettings, progress: Progress | None = None
) -> Report | None:
    """Write a bundle to `out`, and return its scores on the test split, if there is one.

    Nothing at `out` changes until the new bundle is whole.
    """
    progress = progress or Progress(disable=True)
    corpus.check_trainable()
    check_device(settings.device)
    _check_writable(out)
    if corpus.labels_every_mention:
        settings = replace(settings, all_mentions=True)

    parts = fit_parts(corpus, corpus.part("train", "dev"), settings, progress)
    report = _score(parts, corpus, settings, progress)
    if settings.refit and corpus.part("test"):
        parts = fit_parts(corpus, corpus.records, settings, progress)
    if report:
        _note_scores(parts.labels, report)
    with write_bundle(out) as writer:
        parts.save(writer)
        writer.add(CARD, write_card(corpus, settings, parts, report).encode())
        writer.manifest.demo = settings.demo
        writer.manifest.metrics = report.flat() if report else {}
        writer.manifest.settings = vars(settings) | {"tables": settings.tables is not None}
    return report


def _check_writable(out: Path) -> None:
    """Find out now, and not after the training."""
    check_destination(out)
    parent = out.resolve().parent
    parent.mkdir(parents=True, exist_ok=True)
    if not os.access(parent, os.W_OK):
        raise InvalidInputError(f"Cannot write in {parent}. Name another folder with --out.")


def _score(
    parts: Parts, corpus: Corpus, settings: TrainingSettings, progress: Progress
) -> Report | None:
    """Score a draft of the bundle through the code that serves it."""
    records = corpus.part("test")
    codes = [label.code for label in parts.labels.labels]
    if set(codes).isdisjoint(label for record in records for label in record.labels):
        return None
    with tempfile.TemporaryDirectory(prefix="dxlens-") as folder:
        draft = Path(folder) / "draft"
        with write_bundle(draft) as writer:
            parts.save(writer)
        coder = load(draft)
    advance = counter(progress, f"Scoring {len(records):,} test notes", len(records))
    only = codes if settings.top else None
    return evaluate_records(coder, records, settings.all_mentions, only, advance)


def _note_scores(labels: Labels, report: Report) -> None:
    scores = {row.code: row for row in report.codes if row.support}
    for label in labels.labels:
        if row := scores.get(label.code):
            label.precision, label.recall, label.f1 = row.precision, row.recall, row.f1.value
