"""Every model of the study, fitted on the train split and run on the test split."""

import time
from dataclasses import replace

import msgspec
import numpy as np
from rich.progress import Progress
from scipy.special import softmax
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score
from sklearn.svm import LinearSVC

from dxlens.api.knowledge import PatternQuery
from dxlens.nlp.reading import Features
from dxlens.web.pattern_grid import render_grid
from dxlens_training.corpora import Corpus
from dxlens_training.featurizing import feature_matrix
from dxlens_training.fitting.parts import fit_parts
from dxlens_training.fitting.settings import TrainingSettings
from dxlens_training.network.descent import network_logits
from dxlens_training.pdd import settings as pdd_settings
from dxlens_training.pdd.fitted import FittedPdd
from dxlens_training.pdd.fitting import fit_pdd
from dxlens_training.study.cohort import Cohort
from dxlens_training.study.features import FeatureSet
from dxlens_training.study.networks import NETWORKS, fit_from_scratch
from dxlens_training.study.settings import StudySettings

PDD_MODELS = {
    "pdd": "PDD, fitted weights",
    "pdd_count": "PDD, the paper's rule",
    "pdd_unguided": "PDD, no labels in discovery",
}
MODELS = {**NETWORKS, "svm": "SVM", "forest": "Random forest", **PDD_MODELS}
TREES = 200
_GRID = PatternQuery(limit=40)
_PENALTIES = (0.01, 0.1, 1.0, 10.0)
_PDD_SETTINGS = {
    "pdd": pdd_settings.BINNED,
    "pdd_count": pdd_settings.PAPER,
    "pdd_unguided": pdd_settings.UNGUIDED,
}


class Scores(msgspec.Struct):
    """probabilities: (notes, codes). decided: each note's code, by its place."""

    probabilities: np.ndarray
    decided: np.ndarray

    @classmethod
    def of(cls, logits: np.ndarray) -> "Scores":
        """A tie, as when a note holds no pattern, goes to the commoner code."""
        return cls(softmax(logits, axis=1), logits.argmax(axis=1))


class Controls(msgspec.Struct):
    """What PDD's held-out score should be read beside, and its knowledge base."""

    in_sample: Scores
    shuffled_labels: np.ndarray
    shuffled_in_sample: Scores
    shuffled: Scores
    coverage: float
    patterns: int
    seconds_a_note: float
    grid: str


class Outcome(msgspec.Struct):
    """A model's test scores, and the CPU time of its fit. `tuned` says what the dev split chose."""

    test: Scores
    seconds: float
    tuned: str = ""
    controls: Controls | None = None
    weights: dict[str, np.ndarray] = {}


def run_model(name: str, features: FeatureSet, cohort: Cohort, settings: StudySettings) -> Outcome:
    if name in PDD_MODELS:
        return _run_pdd(name, features, cohort, settings.seed)
    started = time.process_time()
    values = features.values
    train, dev = (cohort.targets[split].argmax(axis=1) for split in ("train", "dev"))
    weights, tuned = {}, ""
    if name in NETWORKS:
        network, epoch = fit_from_scratch(name, values, cohort.targets, settings)
        scores, tuned = Scores.of(network_logits(network, values["test"])), f"epoch {epoch}"
        weights = {key: tensor.cpu().numpy() for key, tensor in network.state_dict().items()}
    elif name == "svm":
        svms = [LinearSVC(C=c, dual=False).fit(values["train"], train) for c in _PENALTIES]
        svm = max(svms, key=lambda svm: accuracy_score(dev, svm.predict(values["dev"])))
        margins = svm.decision_function(values["test"])
        scores = Scores.of(margins if margins.ndim == 2 else np.column_stack([-margins, margins]))
        tuned = f"C = {svm.C:g}"
    else:
        forest = RandomForestClassifier(TREES, random_state=settings.seed)
        votes = forest.fit(values["train"].toarray(), train).predict_proba(values["test"].toarray())
        scores = Scores(votes, votes.argmax(axis=1))
    return Outcome(scores, time.process_time() - started, tuned, weights=weights)


def run_product(corpus: Corpus, cohort: Cohort, settings: StudySettings) -> Outcome:
    """The calibrated blend that `dxlens train` makes, here from the train split alone."""
    started = time.process_time()
    training = TrainingSettings(
        all_mentions=settings.all_mentions, seed=settings.seed, device=settings.device
    )
    parts = fit_parts(corpus, cohort.records["train"], training, Progress(disable=True))
    values = feature_matrix(parts.featurizer, cohort.texts("test"), settings.all_mentions)
    logits = parts.pdd.logits(values), network_logits(parts.network, values)
    blended = parts.blend.probabilities(*logits)[0]
    places = np.array([cohort.codes.index(label.code) for label in parts.labels.labels])
    probabilities = np.zeros(cohort.targets["test"].shape)
    probabilities[:, places] = blended
    decided = places[parts.blend.decide(blended).argmax(axis=1)]
    return Outcome(Scores(probabilities, decided), time.process_time() - started)


def _run_pdd(name: str, features: FeatureSet, cohort: Cohort, seed: int) -> Outcome:
    train, test, targets = (
        features.values["train"],
        features.values["test"],
        cohort.targets["train"],
    )
    settings = _PDD_SETTINGS[name] if features.binned else replace(_PDD_SETTINGS[name], bins=None)

    def fit(targets: np.ndarray, seeded: bool) -> FittedPdd:
        seeds = features.seeds if seeded else ()
        return fit_pdd(
            train, targets, features.names, exclusive=True, seeds=seeds, settings=settings
        )

    started = time.process_time()
    pdd = fit(targets, seeded=name == "pdd")
    seconds = time.process_time() - started
    shuffled = np.random.default_rng(seed).permutation(targets)
    control = fit(shuffled, seeded=False)
    ids = [record.id for record in cohort.records["train"]]
    controls = Controls(
        in_sample=Scores.of(pdd.logits(train)),
        shuffled_labels=shuffled,
        shuffled_in_sample=Scores.of(control.logits(train)),
        shuffled=Scores.of(control.logits(test)),
        coverage=pdd.coverage(test),
        patterns=len(pdd.table),
        seconds_a_note=_seconds_to_explain(pdd, features),
        grid=render_grid(pdd.knowledge(cohort.codes, cohort.titles, ids), _GRID),
    )
    return Outcome(Scores.of(pdd.logits(test)), seconds, controls=controls)


def _seconds_to_explain(pdd: FittedPdd, features: FeatureSet) -> float:
    """To match a note's patterns and list those of its best code."""
    rows = [Features(row.indices, row.data) for row in features.values["test"]]
    model = pdd.model
    started = time.process_time()
    for row in rows:
        (score,) = model.score([row])
        model.patterns_for(score, [int(score.logits.argmax())])
    return (time.process_time() - started) / len(rows)
