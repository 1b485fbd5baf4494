"""Scores a model's served answers, and each note model alone."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np
from scipy import sparse

from dxlens.api.encounters import notes_of
from dxlens.api.notes import Note
from dxlens.coder import Coder
from dxlens.errors import InvalidInputError
from dxlens.models.blend import Blend, Floats
from dxlens.terminology.code_set import CodeSet
from dxlens_training.corpora import Record
from dxlens_training.evaluation import metrics
from dxlens_training.evaluation.metrics import Bootstrap, Counts, Estimate
from dxlens_training.evaluation.outcomes import Outcome, outcomes_of
from dxlens_training.evaluation.report import CodeScores, Report
from dxlens_training.evaluation.suggestions import probability_scores, rule_scores, unreviewed
from dxlens_training.featurizing import Advance
from dxlens_training.targets import label_matrix

_BATCH = 200


def evaluate_records(
    coder: Coder,
    records: Sequence[Record],
    all_mentions: bool,
    only: Collection[str] | None = None,
    advance: Advance = int,
) -> Report:
    """Score the records. `only` names the codes that they were labelled for, if not all."""
    outcomes = list(outcomes_of(coder, records, all_mentions, only, advance))
    return score_outcomes(coder, outcomes, all_mentions, only)


def score_outcomes(
    coder: Coder, outcomes: Sequence[Outcome], all_mentions: bool, only: Collection[str] | None
) -> Report:
    composer = coder.composer
    records = [outcome.record for outcome in outcomes]
    labels = [label.code for label in composer.labels.labels]
    learned = {code: at for at, code in enumerate(labels) if only is None or code in only}
    has_codes, exclusive = composer.code_set.system is not None, composer.blend.exclusive
    is_testable = any(code in learned for record in records for code in record.labels)
    if not is_testable and not (has_codes and records):
        raise InvalidInputError(
            "These notes carry none of the model's labels, so there is nothing to score. "
            "Check --model, --icd-version and the label column."
        )

    bootstrap = Bootstrap([record.patient for record in records])
    every = sorted({*learned, *codes_in(outcomes)})
    served = served_counts(outcomes, every, bootstrap)
    models: dict[str, dict[str, Estimate]] = {}
    alone: dict[str, Counts] = {}
    if is_testable:
        alone, rankings = _note_models(coder, records, learned, all_mentions, bootstrap)
        counts = {"blended": served_counts(outcomes, list(learned), bootstrap), **alone}
        models = {name: each.scores(exclusive) | rankings[name] for name, each in counts.items()}
    decided = has_codes and not all_mentions
    all_codes = None
    if not is_testable or (only is None and (decided or len(every) > len(learned))):
        all_codes = served.scores(exclusive and not decided)
        if decided:
            all_codes |= probability_scores(outcomes, bootstrap)
    return Report(
        model_version=coder.bundle.version,
        notes=len(records),
        all_mentions=all_mentions,
        all_codes=all_codes,
        models=models,
        codes=_by_code(served, every, alone, list(learned), composer.code_set),
        unreviewed=unreviewed(outcomes),
        rules=rule_scores(outcomes),
    )


def codes_in(outcomes: Sequence[Outcome]) -> set[str]:
    return {code for each in outcomes for code in (*each.record.labels, *each.suggested)}


def served_counts(
    outcomes: Sequence[Outcome], codes: Sequence[str], bootstrap: Bootstrap
) -> Counts:
    suggested = label_matrix([list(outcome.suggested) for outcome in outcomes], codes)
    truth = label_matrix([outcome.record.labels for outcome in outcomes], codes)
    return Counts(suggested, truth, bootstrap)


def model_probabilities(coder: Coder, blend: Blend, notes: Sequence[Note]) -> dict[str, Floats]:
    _, pdd_scores, network_logits = coder.scorer.score(notes)
    probabilities = blend.probabilities(np.array([s.logits for s in pdd_scores]), network_logits)
    return dict(zip(("blended", "pdd", "multirescnn"), probabilities, strict=True))


def _note_models(
    coder: Coder,
    records: Sequence[Record],
    learned: dict[str, int],
    all_mentions: bool,
    bootstrap: Bootstrap,
) -> tuple[dict[str, Counts], dict[str, dict[str, Estimate]]]:
    """Each model's counts at its own thresholds, and how well each and the blend rank labels.

    An encounter gets each label's highest score among its notes.
    """
    blend, columns = coder.composer.blend, list(learned.values())
    truth = label_matrix([record.labels for record in records], list(learned))
    thresholds = {"pdd": blend.pdd_thresholds, "multirescnn": blend.network_thresholds}
    decisions, rankings = defaultdict(list), defaultdict(list)
    for start in range(0, len(records), _BATCH):
        part = slice(start, start + _BATCH)
        encounters = [notes_of(record.encounter()) for record in records[part]]
        notes = [note for encounter in encounters for note in encounter]
        for note in notes:
            note.all_mentions = all_mentions
        firsts = np.cumsum([0, *map(len, encounters[:-1])])
        for model, by_note in model_probabilities(coder, blend, notes).items():
            scores = np.maximum.reduceat(by_note, firsts)
            rankings[model].append(metrics.ranking_sums(scores[:, columns], truth[part].toarray()))
            if model in thresholds:
                decided = blend.decide(scores, thresholds[model])
                decisions[model].append(sparse.csr_array(decided[:, columns]))
    return (
        {
            model: Counts(sparse.vstack(parts), truth, bootstrap)
            for model, parts in decisions.items()
        },
        {
            model: metrics.ranking_scores(np.vstack(sums), bootstrap)
            for model, sums in rankings.items()
        },
    )


def _by_code(
    served: Counts,
    codes: Sequence[str],
    alone: dict[str, Counts],
    learned: Sequence[str],
    code_set: CodeSet,
) -> list[CodeScores]:
    precision, recall, f1 = served.by_code()
    f1_alone = {
        model: dict(zip(learned, counts.by_code()[2][0].round(4).tolist(), strict=True))
        for model, counts in alone.items()
    }
    is_learned = set(learned)
    return [
        CodeScores(
            code,
            "" if (position := code_set.position(code)) is None else code_set.title(position),
            support=int(served.actual[0, at]),
            suggested=int(served.guesses[0, at]),
            precision=round(float(precision[0, at]), 4),
            recall=round(float(recall[0, at]), 4),
            f1=metrics.estimate(f1[:, at]),
            learned=code in is_learned,
            pdd_f1=f1_alone.get("pdd", {}).get(code),
            multirescnn_f1=f1_alone.get("multirescnn", {}).get(code),
        )
        for at, code in enumerate(codes)
    ]
