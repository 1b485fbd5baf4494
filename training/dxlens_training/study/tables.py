"""The study's findings as tables, which the report shows and the CSV files hold."""

from typing import NamedTuple

import numpy as np

from dxlens.api.explanations import METHOD_TITLES, METHODS
from dxlens_training.study.attributions import CRITERIA, RANKINGS
from dxlens_training.study.cohort import SPLITS
from dxlens_training.study.features import FEATURE_SETS
from dxlens_training.study.models import MODELS
from dxlens_training.study.paper_claims import judge_claims
from dxlens_training.study.run import EXPLAINED, PRODUCT, ModelKey, Study
from dxlens_training.study.scoring import balanced_accuracy

TOP_FEATURES = 10
MODEL_TITLES = MODELS | {PRODUCT[1]: "dxlens train (both, blended)"}


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str | int | float]]


def _titles(key: ModelKey) -> list[str]:
    return [FEATURE_SETS[key[0]], MODEL_TITLES[key[1]]]


def _claims(study: Study) -> Table:
    return Table(
        ["The paper's claim", "Verdict", "Difference", "Low", "High", "Measured as"],
        [
            [c.claim, c.verdict, c.difference.value, c.difference.low, c.difference.high, c.measure]
            for c in judge_claims(study)
        ],
    )


def _codes(study: Study) -> Table:
    counts = np.array([study.cohort.targets[split].sum(axis=0) for split in SPLITS]).T.tolist()
    explained = {label: len(each.notes) for label, each in study.explained.items()}
    return Table(
        ["Code", "Train", "Dev", "Test", "Explained"],
        [[name, *counts[at], explained.get(at, 0)] for at, name in enumerate(study.cohort.names())],
    )


def _models(study: Study) -> Table:
    return Table(
        ["Features", "Model", *study.metrics[PRODUCT].nine],
        [[*_titles(key), *metrics.nine.values()] for key, metrics in study.metrics.items()],
    )


def _pdd_controls(study: Study) -> Table:
    targets = study.cohort.targets
    rows: list[list[str | int | float]] = []
    for key, outcome in study.outcomes.items():
        if controls := outcome.controls:
            scored = [
                (outcome.test, targets["test"]),
                (controls.in_sample, targets["train"]),
                (controls.shuffled, targets["test"]),
                (controls.shuffled_in_sample, controls.shuffled_labels),
            ]
            balanced = [balanced_accuracy(scores, truth) for scores, truth in scored]
            rows.append([*_titles(key), *balanced, controls.coverage, controls.patterns])
    header = ["Held out", "In sample", "Shuffled labels, held out", "Shuffled labels, in sample"]
    return Table(["Features", "Model", *header, "Coverage", "Patterns"], rows)


def _faithfulness(study: Study) -> Table:
    means = np.array([each.faithfulness.mean(axis=0) for each in study.explained.values()])
    return Table(
        ["Criterion", "Ranking", "Average", *(study.cohort.codes[at] for at in study.explained)],
        [
            [
                criterion.capitalize(),
                ranking,
                means[:, r, c].mean().item(),
                *means[:, r, c].tolist(),
            ]
            for c, criterion in enumerate(CRITERIA)
            for r, ranking in enumerate(RANKINGS)
        ],
    )


def _top_features(study: Study) -> Table:
    codes, names = study.cohort.names(), study.features[EXPLAINED[0]].names
    return Table(
        ["Code", "Method", "Feature", "Mean attribution"],
        [
            [
                codes[label],
                METHOD_TITLES[method],
                names[at] + " (absent)" * int(absent[at]),
                scores[at].item(),
            ]
            for label, each in study.explained.items()
            for method, scores, absent in zip(METHODS, each.scores, each.absent, strict=True)
            for at in np.argsort(-scores, kind="stable")[:TOP_FEATURES]
        ],
    )


def _windows(study: Study) -> Table:
    return Table(
        ["Code", "Method", "Window", *(criterion.capitalize() for criterion in CRITERIA)],
        [
            [study.cohort.codes[label], METHOD_TITLES[method], window, *values]
            for label, each in study.explained.items()
            for method, curves in zip(METHODS, each.curves, strict=True)
            for window, values in enumerate(curves.T.tolist(), 1)
        ],
    )


def _explanation_cost(study: Study) -> Table:
    medians = np.median([each.seconds for each in study.explained.values()], axis=0).tolist()
    seconds = dict(zip((METHOD_TITLES[method] for method in METHODS), medians, strict=True))
    if controls := study.outcomes[EXPLAINED[0], "pdd_count"].controls:
        seconds["PDD's matched patterns"] = controls.seconds_a_note
    return Table(
        ["Explanation", "CPU milliseconds a note"],
        [[name, 1000 * each] for name, each in seconds.items()],
    )


def _fitting_cost(study: Study) -> Table:
    return Table(
        ["Features", "Model", "CPU seconds", "Chosen on dev"],
        [[*_titles(key), each.seconds, each.tuned] for key, each in study.outcomes.items()],
    )


def _topics(study: Study) -> Table:
    shares = study.topics.shares["train"].mean(axis=0).tolist()
    return Table(
        ["Topic", "Name", "Share", "Top terms"],
        [
            [at + 1, name, shares[at], ", ".join(study.topics.terms[at])]
            for at, name in enumerate(study.topic_names)
        ],
    )


# By the name of each one's CSV file.
TABLES = {
    "claims": _claims,
    "codes": _codes,
    "models": _models,
    "pdd_controls": _pdd_controls,
    "faithfulness": _faithfulness,
    "top_features": _top_features,
    "windows": _windows,
    "explanation_cost": _explanation_cost,
    "fitting_cost": _fitting_cost,
    "topics": _topics,
}
