"""Fits every part of a bundle on a set of notes, and writes them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rich.progress import Progress

from dxlens.coding.rules.rulebook import Rulebook
from dxlens.errors import InvalidInputError
from dxlens.explain.background import Background
from dxlens.io.bundle import BundleWriter
from dxlens.models.blend import Blend, Floats
from dxlens.models.labels import Label, Labels
from dxlens.models.multirescnn.network import MultiResCNN
from dxlens.nlp.features.featurizer import Featurizer
from dxlens.nlp.lexicon.lexicon import Lexicon
from dxlens.terminology.code_set import CodeSet, code_set_of
from dxlens.terminology.tables import save_tables
from dxlens_training.corpora import Corpus, Record
from dxlens_training.corpora.corpus import MIN_NOTES_A_LABEL
from dxlens_training.evaluation.seen import save_seen
from dxlens_training.fitting.calibration import calibrate
from dxlens_training.fitting.folds import plan_folds, run_fold
from dxlens_training.fitting.held_out import HeldOut
from dxlens_training.fitting.models import Examples, Models, fit_models
from dxlens_training.fitting.settings import TrainingSettings
from dxlens_training.network.export import save_network
from dxlens_training.network.fitting import rescale
from dxlens_training.pdd.fitting import FittedPdd
from dxlens_training.pdd.seeds import find_seeds
from dxlens_training.progress import counter, share
from dxlens_training.selection import find_anchors, wording_suffices
from dxlens_training.targets import label_matrix
from dxlens_training.terms import count_terms

# Time and memory grow with the labels. Rarer codes are still suggested from their ICD wording.
MOST_LABELS = 2000


@dataclass
class Parts:
    """All that a bundle holds but its card. Both models are calibrated."""

    records: Sequence[Record]
    labels: Labels
    code_set: CodeSet
    tables_dir: Path | None
    featurizer: Featurizer
    pdd: FittedPdd
    audit_logits: NDArray[np.float64]
    network: MultiResCNN
    blend: Blend
    background: Background
    held_out_network_logits: Floats

    def save(self, writer: BundleWriter) -> None:
        for part in (self.labels, self.code_set, self.featurizer.vocabulary):
            part.save(writer)
        save_tables(self.tables_dir, writer)
        self.pdd.save(writer, [record.id for record in self.records], self.audit_logits)
        save_network(self.network, writer)
        self.blend.save(writer)
        self.background.save(writer)
        save_seen(self.records, writer)


def fit_parts(
    corpus: Corpus, records: Sequence[Record], settings: TrainingSettings, progress: Progress
) -> Parts:
    codes = _learnable(records, settings.top or MOST_LABELS)
    if corpus.exclusive:
        records = [record for record in records if record.labels[0] in codes]
    patients = [record.patient for record in records]
    advance = counter(progress, f"Reading {len(records):,} notes", 2 * len(records))
    code_set = code_set_of(corpus.icd_version, codes)
    lexicon = Lexicon.build(code_set, settings.tables)
    Rulebook.build(code_set, settings.tables)  # A bad row must stop training before it starts.
    candidates, counts = count_terms(
        [record.text for record in records],
        patients,
        code_set,
        lexicon,
        codes,
        all_mentions=settings.all_mentions,
        tables_dir=settings.tables,
        prominence=corpus.sorts_notes and settings.preset == "default",
        advance=advance,
    )
    targets = label_matrix([record.labels for record in records], codes).toarray()
    seeds = find_seeds(candidates, code_set, codes)
    examples = Examples(candidates, counts, codes, targets, seeds, corpus.exclusive)

    plan = plan_folds(patients, settings)
    runs = [
        run_fold(examples, held, settings, share(progress, f"Fold {number} of {len(plan)}"))
        for number, held in enumerate(plan, 1)
    ]
    folds = [fold for fold in runs if fold]
    models = fit_models(examples, settings, share(progress, f"Fitting {len(codes):,} labels"))
    if models is None:
        raise InvalidInputError(
            "No word in these notes occurs for several patients and goes with a label, so there "
            "is nothing to learn from. Check the text and label columns, or add notes."
        )
    support = targets.sum(axis=0)
    calibration = calibrate(folds, support, models.worded, corpus.exclusive)
    rescale(models.network, calibration.network.scales[0], calibration.network.shifts)

    billed = corpus.icd_version is not None and not settings.all_mentions
    anchors = find_anchors(models.values, targets, patients, models.seeds)
    feature_of = {code: feature for feature, code in models.vocabulary.wording_codes.items()}
    wording = {label: feature_of[code] for label, code in enumerate(codes) if code in feature_of}
    # Labels of every mention make "atrial" precise for I48.91, though it diagnoses nothing.
    if not billed and wording_suffices(models.values, targets, wording):
        anchors = [[] for _ in codes]
    labels = [Label(*label) for label in zip(codes, support.tolist(), anchors, strict=True)]
    return Parts(
        records,
        Labels(labels, corpus.exclusive, billed),
        code_set,
        settings.tables,
        Featurizer.build(models.vocabulary, code_set, lexicon, settings.tables),
        models.pdd.calibrated(calibration.pdd.scales[0], calibration.pdd.shifts),
        np.asarray(calibration.pdd.apply(_held_out_where_known(models, folds)), np.float64),
        models.network,
        calibration.blend,
        Background.fit(models.values, settings.seed),
        calibration.network.apply(_held_out_network_logits(folds, targets.shape)),
    )


def _learnable(records: Sequence[Record], most: int) -> list[str]:
    counts = Counter(label for record in records for label in record.labels)
    commonest = sorted(counts, key=lambda label: (-counts[label], label))[:most]
    return [label for label in commonest if counts[label] >= MIN_NOTES_A_LABEL]


def _held_out_where_known(models: Models, folds: Sequence[HeldOut]) -> Floats:
    """PDD's logits for the training notes. A model that saw a wrong label tends to repeat it."""
    logits = models.pdd.logits(models.values)
    for fold in folds:
        logits[np.ix_(fold.notes, fold.labels)] = fold.pdd
    return logits


def _held_out_network_logits(folds: Sequence[HeldOut], shape: tuple[int, ...]) -> Floats:
    """NaN where no fold held the note out, or knew the label."""
    logits = np.full(shape, np.nan, np.float32)
    for fold in folds:
        logits[np.ix_(fold.notes, fold.labels)] = fold.network
    return logits
