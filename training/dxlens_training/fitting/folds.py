"""Cross-validation: how models like the final ones do on notes that they never saw."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dxlens_training.corpora.corpus import MIN_NOTES_A_LABEL
from dxlens_training.featurizing import value_matrix
from dxlens_training.fitting.held_out import HeldOut
from dxlens_training.fitting.models import Examples, fit_models
from dxlens_training.fitting.settings import TrainingSettings
from dxlens_training.network.descent import network_logits
from dxlens_training.network.fitting import OnProgress, repeatable
from dxlens_training.pdd.origins import Seed

FOLDS = 5
# More held-out notes than this would not move a calibration, and each fold costs a whole fit.
ENOUGH_NOTES = 3000


def plan_folds(patients: Sequence[str], settings: TrainingSettings) -> list[NDArray[np.bool_]]:
    """Which notes each fold holds out. A patient's notes stay together."""
    names, patient_of = np.unique(patients, return_inverse=True)
    parts = max(FOLDS, len(patients) // ENOUGH_NOTES)
    part_of = (np.random.default_rng(settings.seed).permutation(len(names)) % parts)[patient_of]
    wanted = min(FOLDS, max(1, round(ENOUGH_NOTES * parts / len(patients))))
    if settings.preset == "paper":
        # Its network costs thirty times as much to train.
        wanted = 1
    return [part_of == part for part in range(min(wanted, len(names)))]


def run_fold(
    examples: Examples, held: NDArray[np.bool_], settings: TrainingSettings, on_progress: OnProgress
) -> HeldOut | None:
    """Choose labels and features, and fit, without the held notes. None if too little is left."""
    support = examples.targets[~held].sum(axis=0)
    # The rule that chose the final labels, or rare ones would look surer to recur than they are.
    labels = np.flatnonzero(support >= MIN_NOTES_A_LABEL)
    targets = examples.targets[:, labels]
    usable = targets.any(axis=1) | (not examples.exclusive)
    training, notes = np.flatnonzero(usable & ~held), np.flatnonzero(usable & held)
    if len(labels) <= examples.exclusive or not len(notes):
        return None
    own = replace(
        examples,
        counts=examples.counts[training],
        codes=[examples.codes[label] for label in labels.tolist()],
        targets=targets[training],
        seeds=_of_labels(examples.seeds, labels),
    )
    models = fit_models(own, settings, on_progress)
    if models is None:
        return None
    values = value_matrix(models.vocabulary, examples.counts[notes][:, models.feature_ids])
    with repeatable(settings.seed, "cpu"):
        of_network = network_logits(models.network, values)
    return HeldOut(
        notes,
        labels,
        targets[notes],
        models.pdd.logits(values),
        of_network,
        support[labels],
        models.worded,
    )


def _of_labels(seeds: Sequence[Seed], labels: NDArray[np.int64]) -> list[Seed]:
    renumbered = {old: new for new, old in enumerate(labels.tolist())}
    return [s._replace(label=renumbered[s.label]) for s in seeds if s.label in renumbered]
