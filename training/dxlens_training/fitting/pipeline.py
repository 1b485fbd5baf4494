"""Trains the note models and the decision, scores the test split, and writes the bundle."""

import os
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rich.progress import Progress

from dxlens.coder import Coder, load
from dxlens.coding.decision.decider import Decider
from dxlens.coding.decision.site import Site
from dxlens.errors import InvalidInputError
from dxlens.io.bundle import CARD, check_destination, write_bundle
from dxlens.models.labels import Labels
from dxlens_training.corpora import Corpus, Record
from dxlens_training.decision.card import with_site
from dxlens_training.decision.site_records import HeldOutLogits, site_of
from dxlens_training.evaluation.report import Report
from dxlens_training.evaluation.scoring import evaluate_records
from dxlens_training.fitting.card import write_card
from dxlens_training.fitting.parts import Parts, fit_parts
from dxlens_training.fitting.settings import TrainingSettings
from dxlens_training.network.fitting import check_device
from dxlens_training.progress import counter


class _Trained(NamedTuple):
    """`coder` serves the parts and the site, which only billed ICD codes have."""

    parts: Parts
    site: Site | None
    coder: Coder


def train_bundle(
    corpus: Corpus, out: Path, settings: TrainingSettings, progress: Progress | None = None
) -> Report | None:
    """Write a bundle to `out`, and return its scores on the test split, if there is one.

    Nothing at `out` changes until the new bundle is whole.
    """
    progress = progress or Progress(disable=True)
    corpus.check_trainable()
    check_device(settings.device)
    check_writable(out)
    if corpus.labels_every_mention:
        settings = replace(settings, all_mentions=True)

    test = corpus.part("test")
    trained = _train(corpus, corpus.part("train", "dev"), settings, progress)
    report = _score(trained, test, settings, progress)
    if settings.refit and test:
        trained = _train(corpus, corpus.records, settings, progress)
    parts, site, _ = trained
    _note_scores(parts.labels, report, test)
    card = write_card(corpus, settings, parts, report)
    with write_bundle(out) as writer:
        parts.save(writer)
        if site:
            site.save(writer)
        writer.add(CARD, (with_site(card, site) if site else card).encode())
        writer.manifest.demo = settings.demo
        writer.manifest.metrics = report.flat() if report else {}
        writer.manifest.settings = vars(settings) | {"tables": settings.tables is not None}
    return report


def check_writable(out: Path) -> None:
    """Find out now, and not after the training."""
    check_destination(out)
    parent = out.resolve().parent
    parent.mkdir(parents=True, exist_ok=True)
    if not os.access(parent, os.W_OK):
        raise InvalidInputError(f"Cannot write in {parent}. Name another folder with --out.")


def _train(
    corpus: Corpus, records: Sequence[Record], settings: TrainingSettings, progress: Progress
) -> _Trained:
    parts = fit_parts(corpus, records, settings, progress)
    with tempfile.TemporaryDirectory(prefix="dxlens-") as folder:
        draft = Path(folder) / "draft"
        with write_bundle(draft) as writer:
            parts.save(writer)
        coder = load(draft)
    if not parts.labels.billed:
        return _Trained(parts, None, coder)
    held_out = HeldOutLogits(parts.audit_logits, parts.held_out_network_logits)
    site = site_of(coder, parts.records, progress, _only(parts, settings), held_out)
    coder.composer.decider = Decider(site)
    return _Trained(parts, site, coder)


def _only(parts: Parts, settings: TrainingSettings) -> list[str] | None:
    """With --top, the data no longer says whether other codes were billed."""
    return [label.code for label in parts.labels.labels] if settings.top else None


def _score(
    trained: _Trained, test: Sequence[Record], settings: TrainingSettings, progress: Progress
) -> Report | None:
    codes = {label.code for label in trained.parts.labels.labels}
    is_learned = not codes.isdisjoint(label for record in test for label in record.labels)
    # ICD codes are also suggested from their wording, so unlearned ones can be scored.
    if not is_learned and not (test and trained.site and not settings.top):
        return None
    advance = counter(progress, f"Scoring {len(test):,} test notes", len(test))
    only = _only(trained.parts, settings)
    return evaluate_records(trained.coder, test, settings.all_mentions, only, advance)


def _note_scores(labels: Labels, report: Report | None, test: Sequence[Record]) -> None:
    """A label that only a refitted model has was on too few training notes to be scored."""
    carried = Counter(label for record in test for label in record.labels)
    scores = {row.code: row for row in report.codes if row.learned} if report else {}
    for label in labels.labels:
        label.held_out = carried[label.code]
        if label.held_out and (row := scores.get(label.code)):
            label.precision, label.recall, label.f1 = row.precision, row.recall, row.f1.value
