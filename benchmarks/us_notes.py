"""How well the decision tells billed codes from the rest, on US notes, at the full code.

Run as `python -m benchmarks.us_notes`, with DXLENS_DATA set. It prints three tables: the decision
beside other learners in cross-validation, the answers on aci_bench, and learning from few reviews.
"""

import json
import random
from collections.abc import Callable, Sequence
from pathlib import Path

import click
import numpy as np
from rich.progress import Progress
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import dxlens
from dxlens.api.encounters import EncounterNote, EncounterRequest
from dxlens.coder import Coder
from dxlens.coding.decision.decider import Decider
from dxlens_training.corpora import Record
from dxlens_training.decision import fitting, labels
from dxlens_training.decision.examples import Example, before_the_decision, examples_of
from dxlens_training.decision.site_records import site_of
from dxlens_training.evaluation.metrics import Bootstrap
from dxlens_training.evaluation.outcomes import Fate, Outcome
from dxlens_training.evaluation.report import METRICS, markdown
from dxlens_training.evaluation.scoring import codes_in, served_counts
from dxlens_training.evaluation.suggestions import probability_scores, unreviewed

Learner = Callable[[Sequence[Example]], fitting.Scorer]

# The first day of the earliest release that ships. aci_bench was coded in the year before.
ACI_DATE = "2025-10-01"
EXTERNAL_CAUSES = ("V", "W", "X", "Y")
REVIEWS = (10, 50)
DRAWS = 5


def pdd(max_order: int) -> Learner:
    def fit(training: Sequence[Example]) -> fitting.Scorer:
        model = fitting.fit_decision(training, max_order)
        return lambda held: expit(fitting.log_odds(model, held))

    return fit


def other(estimator: BaseEstimator) -> Learner:
    def fit(training: Sequence[Example]) -> fitting.Scorer:
        encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        model = make_pipeline(encoder, estimator)
        model.fit(fitting.table_of(training), fitting.billed_of(training))
        return lambda held: model.predict_proba(fitting.table_of(held))[:, 1]

    return fit


def compare_learners(examples: Sequence[Example]) -> str:
    learners = {
        "PDD, as shipped": pdd(fitting.MAX_ORDER),
        "PDD, single conditions only": pdd(1),
        "Logistic regression": other(LogisticRegression(C=0.5)),
        "Boosted trees": other(HistGradientBoostingClassifier(max_depth=4, learning_rate=0.06)),
    }
    billed, rows = fitting.billed_of(examples), [["", "F1", "AUC", "Log loss", "Calibration error"]]
    for name, learner in learners.items():
        given = fitting.cross_validate(learner, examples)
        chosen = given >= fitting.THRESHOLD
        scores = (
            2 * (chosen & billed).sum() / (chosen.sum() + billed.sum()),
            roc_auc_score(billed, given),
            log_loss(billed, given),
            np.abs(np.bincount((given * 10).astype(int), given - billed)).sum() / len(given),
        )
        rows.append([name, *(f"{score:.3f}" for score in scores)])
    return f"{len(examples):,} candidates, {billed.sum():,} of them billed\n\n{markdown(rows)}"


def outcome_of(coder: Coder, request: EncounterRequest, codes: list[str], skip: tuple) -> Outcome:
    """Only the very code counts, and codes that start with one of `skip` are not scored."""
    suggested = {
        each.code: Fate(each.code, each.title, each.probability, "", (), each.evidence)
        for each in coder.predict_encounter(request).codes
        if each.suggested and (each.code in codes or not each.code.startswith(skip))
    }
    return Outcome(Record(request.id, "", tuple(codes), request.id, "test"), suggested, {})


def served_scores(outcomes: Sequence[Outcome]) -> dict:
    bootstrap = Bootstrap([outcome.record.patient for outcome in outcomes])
    counts = served_counts(outcomes, sorted(codes_in(outcomes)), bootstrap)
    return counts.scores(exclusive=False) | probability_scores(outcomes, bootstrap)


def score_aci_bench(coder: Coder, data: Path) -> str:
    outcomes = []
    for row in map(json.loads, (data / "aci_bench" / "dev.jsonl").read_text().splitlines()):
        notes = [EncounterNote(row["text"])]
        request = EncounterRequest(notes, row["id"], setting="outpatient", date=ACI_DATE)
        codes = [code for code in row["gold"] if not code.startswith(EXTERNAL_CAUSES)]
        outcomes.append(outcome_of(coder, request, codes, EXTERNAL_CAUSES))
    rows = [
        [METRICS[name], f"{score.value:.3f} ({score.low:.2f}-{score.high:.2f})"]
        for name, score in served_scores(outcomes).items()
    ]
    return f"{markdown([['aci_bench', 'Served'], *rows])}\n\n{unreviewed(outcomes)}"


def review_of(coder: Coder, note: labels.Labelled) -> Record:
    """The optional codes, which are not scored, are left undecided."""
    candidates = before_the_decision(coder, note.request).candidates
    undecided = [
        c for c in candidates if c.startswith(tuple(note.optional)) and c not in note.codes
    ]
    record = Record(note.id, note.notes[0].text, tuple(note.codes), note.id, "train")
    record.setting, record.undecided = note.setting, tuple(undecided)
    return record


def learn_from_reviews(coder: Coder, labelled: list[labels.Labelled]) -> str:
    """These labels have no habits of their own, so the best that reviews can do is no harm."""
    shipped = coder.composer.decider
    reviews = {each.id: review_of(coder, each) for each in labelled}

    def f1(notes: Sequence[labels.Labelled]) -> float:
        outcomes = [outcome_of(coder, n.request, n.codes, tuple(n.optional)) for n in notes]
        return served_scores(outcomes)["micro_f1"].value

    changes: dict[int, list[float]] = {count: [] for count in REVIEWS}
    for seed in range(DRAWS):
        drawn = random.Random(seed).sample(labelled, len(labelled))
        rest = drawn[max(REVIEWS) :]
        before = f1(rest)
        for count in REVIEWS:
            records = [reviews[each.id] for each in drawn[:count]]
            coder.composer.decider = Decider(site_of(coder, records, Progress(disable=True)))
            changes[count].append(f1(rest) - before)
            coder.composer.decider = shipped
    rows = [[str(n), f"{np.mean(each):+.3f}", f"{min(each):+.3f}"] for n, each in changes.items()]
    return markdown([["Notes learned from", "Change in F1, mean", f"Worst of {DRAWS}"], *rows])


@click.command(help=__doc__)
@click.argument("data", envvar="DXLENS_DATA", type=click.Path(exists=True, path_type=Path))
def main(data: Path) -> None:
    coder, samples = dxlens.load(), labels.mtsamples(data)
    print(compare_learners(examples_of(coder, samples + labels.written())), end="\n\n")
    print(score_aci_bench(coder, data), end="\n\n")
    print(learn_from_reviews(coder, samples))


if __name__ == "__main__":
    main()
