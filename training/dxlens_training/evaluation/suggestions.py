"""How far the suggestions' probabilities can be trusted, and what each rule gains and costs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dxlens.models.blend import Floats
from dxlens_training.evaluation.metrics import Bootstrap, Estimate, auc, calibration_error
from dxlens_training.evaluation.outcomes import Outcome
from dxlens_training.evaluation.report import RuleScores, Unreviewed

UNREVIEWED_PRECISION = 0.95


def probability_scores(outcomes: Sequence[Outcome], bootstrap: Bootstrap) -> dict[str, Estimate]:
    """How well the probabilities tell right suggestions from wrong ones, and how true they are."""
    notes, probabilities, right = _suggestions(outcomes)
    if not len(notes):
        return {}
    scores = {"calibration_error": calibration_error(notes, probabilities, right, bootstrap)}
    if right.any() and not right.all():
        scores["auc"] = auc(notes, probabilities, right, bootstrap)
    return scores


def unreviewed(outcomes: Sequence[Outcome]) -> Unreviewed | None:
    """None unless every suggestion has a probability. An encounter with none needs a person."""
    if any(f.probability is None for each in outcomes for f in each.suggested.values()):
        return None
    _, probabilities, right = _suggestions(outcomes)
    if not len(right):
        return None
    code_floor = _lowest_floor(probabilities, right.astype(int), np.ones(len(right), int))
    coded = [outcome for outcome in outcomes if outcome.suggested]
    weakest = np.array([min(f.probability or 0 for f in each.suggested.values()) for each in coded])
    hits = np.array([len(each.right) for each in coded])
    floor = _lowest_floor(weakest, hits, np.array([len(each.suggested) for each in coded]))
    passing = [c for c, p in zip(coded, weakest, strict=True) if floor is not None and p >= floor]
    complete = [each.suggested.keys() == set(each.record.labels) for each in passing]
    return Unreviewed(
        precision=UNREVIEWED_PRECISION,
        codes=0.0 if code_floor is None else round(float(np.mean(probabilities >= code_floor)), 4),
        code_probability=code_floor,
        encounters=round(len(passing) / len(outcomes), 4),
        encounter_probability=floor,
        complete=round(float(np.mean(complete)), 4) if complete else None,
    )


def rule_scores(outcomes: Sequence[Outcome]) -> list[RuleScores]:
    """The rules that touched the most codes come first."""
    rules: dict[tuple[str, str], RuleScores] = {}
    for outcome in outcomes:
        for code, fate in (outcome.suggested | outcome.withheld).items():
            billed = code in outcome.record.labels
            for rule in fate.rules:
                scores = rules.setdefault(rule, RuleScores(*rule))
                if fate.reason:
                    scores.withheld_wrongly += billed
                    scores.withheld_rightly += not billed
                else:
                    scores.suggested_right += billed
                    scores.suggested_wrong += not billed

    def touched(s: RuleScores) -> int:
        return s.suggested_right + s.suggested_wrong + s.withheld_rightly + s.withheld_wrongly

    return sorted(rules.values(), key=lambda each: (-touched(each), each.rule, each.guideline))


def _suggestions(outcomes: Sequence[Outcome]) -> tuple[NDArray[np.intp], Floats, NDArray[np.bool_]]:
    """For each suggestion that has a probability: its note, that, and whether it was billed."""
    rows = [
        (note, fate.probability, code in outcome.record.labels)
        for note, outcome in enumerate(outcomes)
        for code, fate in outcome.suggested.items()
        if fate.probability is not None
    ]
    notes, probabilities, right = np.array(rows, float).reshape(-1, 3).T
    return notes.astype(np.intp), probabilities, right.astype(bool)


def _lowest_floor(
    probabilities: Floats, right: NDArray[np.int64], suggested: NDArray[np.int64]
) -> float | None:
    """The lowest probability from which up enough of the suggestions are right."""
    levels, level_of = np.unique(-probabilities, return_inverse=True)
    hits, totals = (np.bincount(level_of, counts).cumsum() for counts in (right, suggested))
    precise = np.flatnonzero(hits / totals >= UNREVIEWED_PRECISION)
    return -float(levels[precise[-1]]) if len(precise) else None
