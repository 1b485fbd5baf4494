"""Runs the study step by step, and gathers what it finds."""

import hashlib
from dataclasses import asdict, dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

import httpx
import msgspec
import numpy as np
import torch
from rich.progress import Progress

from dxlens.io.run_folder import claim_folder
from dxlens_training.corpora import Corpus
from dxlens_training.evaluation.metrics import Bootstrap
from dxlens_training.network.fitting import check_device
from dxlens_training.progress import counter
from dxlens_training.study.attributions import Explained, explain_code
from dxlens_training.study.checkpoints import Checkpoints
from dxlens_training.study.cohort import Cohort
from dxlens_training.study.features import FEATURE_SETS, FeatureSet, Terms
from dxlens_training.study.models import MODELS, Outcome, run_model, run_product
from dxlens_training.study.scoring import Metrics, measure
from dxlens_training.study.settings import StudySettings
from dxlens_training.study.topic_names import Endpoint, ask_for_name, name_from_terms
from dxlens_training.study.topics import Topics, fit_topics

# A feature set and a model.
ModelKey = tuple[str, str]

EXPLAINED: ModelKey = ("bigrams", "multirescnn")
PRODUCT: ModelKey = ("dxlens", "product")


@dataclass
class Study:
    """Everything that a report shows. `explained` is by a code's place, if test notes carry it."""

    corpus: Corpus
    cohort: Cohort
    settings: StudySettings
    features: dict[str, FeatureSet]
    topics: Topics
    topic_names: list[str]
    outcomes: dict[ModelKey, Outcome]
    metrics: dict[ModelKey, Metrics]
    explained: dict[int, Explained]


def run_study(
    corpus: Corpus,
    out: Path,
    settings: StudySettings,
    progress: Progress,
    endpoint: Endpoint | None = None,
) -> Study:
    """Finished steps stay in `out`, for a later run with the same data and settings to reuse."""
    check_device(settings.device)
    cohort = Cohort.of(corpus)
    claim_folder(
        out, {"data": _fingerprint(corpus), "dxlens": version("dxlens"), **asdict(settings)}
    )
    checkpoints = Checkpoints(out / "steps")
    if settings.preset == "default":
        # At these widths, a second thread costs more than it saves.
        torch.set_num_threads(1)

    advance = counter(progress, "Finding features and topics", 3)
    terms = Terms(cohort, settings.all_mentions)
    advance()
    topics = checkpoints.run(
        "topics", Topics, lambda: fit_topics(terms.word_counts(), settings.seed)
    )
    advance()
    names = _name_topics(topics, endpoint, checkpoints)
    ours = Terms(cohort, settings.all_mentions, prominence=True) if corpus.sorts_notes else terms
    features = {
        "topics": topics.feature_set([name_from_terms(words) for words in topics.terms]),
        "unigrams": terms.tf_idf(bigrams=False),
        "bigrams": terms.tf_idf(bigrams=True),
        "dxlens": ours.default(),
    }
    advance()

    outcomes = {}
    for key, feature_set in features.items():
        advance = counter(progress, f"Fitting models on {FEATURE_SETS[key]}", len(MODELS))
        for model in MODELS:
            fit = partial(run_model, model, feature_set, cohort, settings)
            outcomes[key, model] = checkpoints.run(f"{key}-{model}", Outcome, fit)
            advance()
    advance = counter(progress, "Training as `dxlens train` does", 1)
    outcomes[PRODUCT] = checkpoints.run(
        "product", Outcome, partial(run_product, corpus, cohort, settings)
    )
    advance()

    labels = np.flatnonzero(cohort.targets["test"].any(axis=0)).tolist()
    advance = counter(progress, "Explaining MultiResCNN", len(labels))
    explained, subject = {}, (outcomes[EXPLAINED].weights, features[EXPLAINED[0]])
    for label in labels:
        explain = partial(explain_code, label, *subject, cohort, settings)
        explained[label] = checkpoints.run(f"explained-{label}", Explained, explain)
        advance()

    bootstrap = Bootstrap([record.patient for record in cohort.records["test"]])
    metrics = {
        key: measure(outcome.test, cohort.targets["test"], bootstrap)
        for key, outcome in outcomes.items()
    }
    return Study(corpus, cohort, settings, features, topics, names, outcomes, metrics, explained)


def _name_topics(topics: Topics, endpoint: Endpoint | None, checkpoints: Checkpoints) -> list[str]:
    if endpoint is None:
        return [name_from_terms(terms) for terms in topics.terms]
    asked = hashlib.sha256(msgspec.json.encode([endpoint.url, endpoint.model])).hexdigest()[:8]
    with httpx.Client() as client:
        return [
            checkpoints.run(
                f"name-{asked}-{topic}", str, partial(ask_for_name, client, endpoint, terms)
            )
            for topic, terms in enumerate(topics.terms)
        ]


def _fingerprint(corpus: Corpus) -> str:
    digest = hashlib.sha256(str(corpus.icd_version).encode())
    for record in corpus.records:
        digest.update(ascii(record).encode())
    return digest.hexdigest()
