"""Runs a bundle over labelled notes, the way that users do, and scores what comes back."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np
from scipy import sparse

from dxlens.api.notes import Note
from dxlens.api.predictions import NoteError
from dxlens.coder import Coder
from dxlens.errors import InvalidInputError
from dxlens.models.blend import Blend, Floats
from dxlens.models.labels import Labels
from dxlens.terminology.code_set import CodeSet
from dxlens_training.corpora import Record
from dxlens_training.evaluation import metrics
from dxlens_training.evaluation.report import CodeScores, Report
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
    blend, code_set = Blend.load(coder.bundle), CodeSet.load(coder.bundle)
    labels = [label.code for label in Labels.load(coder.bundle).labels]
    columns = [at for at, code in enumerate(labels) if only is None or code in only]
    known = [labels[at] for at in columns]
    if not set(known).intersection(code for record in records for code in record.labels):
        raise InvalidInputError(
            "These notes carry none of the model's labels, so there is nothing to score. "
            "Check --model, --icd-version and the label column."
        )

    def as_learned(codes: Iterable[str]) -> list[str]:
        # The rules make a retired or short label billable (R51 becomes R51.9): undo that.
        return [code if all_mentions else _label_of(code, code_set) for code in codes]

    actual = [as_learned(record.labels) for record in records]
    truth = label_matrix(actual, known)
    suggested: list[list[str]] = []
    decisions, rankings = defaultdict(list), defaultdict(list)
    thresholds = {"pdd": blend.pdd_thresholds, "multirescnn": blend.network_thresholds}
    for start in range(0, len(records), _BATCH):
        part = slice(start, start + _BATCH)
        notes = [Note(record.text, top_k=0, all_mentions=all_mentions) for record in records[part]]
        for answer in coder.predict_batch(notes):
            codes = [] if isinstance(answer, NoteError) else answer.codes
            suggested.append(as_learned(code.code for code in codes if code.suggested))
            advance()
        for model, scores in model_probabilities(coder, blend, notes).items():
            rankings[model].append(metrics.ranking_sums(scores[:, columns], truth[part].toarray()))
            if model in thresholds:
                decided = blend.decide(scores, thresholds[model])
                decisions[model].append(sparse.csr_array(decided[:, columns]))
    decisions["blended"] = [label_matrix(suggested, known)]

    bootstrap = metrics.Bootstrap([record.patient for record in records])
    counts = {
        model: metrics.Counts(sparse.vstack(decisions[model]), truth, bootstrap)
        for model in rankings
    }
    models = {
        model: counts[model].scores(blend.exclusive)
        | metrics.ranking_scores(np.vstack(sums), bootstrap)
        for model, sums in rankings.items()
    }
    every = sorted({code for codes in actual + suggested for code in codes})
    all_codes = None
    if only is None and not set(every) <= set(known):
        both = label_matrix(suggested, every), label_matrix(actual, every)
        all_codes = metrics.Counts(*both, bootstrap).scores(blend.exclusive)
    by_code = _by_code(counts, known, code_set)
    return Report(coder.bundle.version, len(records), all_mentions, models, all_codes, by_code)


def model_probabilities(coder: Coder, blend: Blend, notes: Sequence[Note]) -> dict[str, Floats]:
    _, pdd_scores, network_logits = coder.scorer.score(notes)
    probabilities = blend.probabilities(np.array([s.logits for s in pdd_scores]), network_logits)
    return dict(zip(("blended", "pdd", "multirescnn"), probabilities, strict=True))


def _label_of(code: str, code_set: CodeSet) -> str:
    position = code_set.position(code)
    label = -1 if position is None else code_set.label_for(position)
    return code if label < 0 else code_set.code(label)


def _by_code(
    counts: dict[str, metrics.Counts], known: Sequence[str], code_set: CodeSet
) -> list[CodeScores]:
    blended = counts["blended"]
    precision, recall, f1 = blended.by_code()
    pdd_f1, network_f1 = (counts[model].by_code()[2][0] for model in ("pdd", "multirescnn"))
    return [
        CodeScores(
            code,
            code_set.title(code_set.position(code) or 0),
            support=int(blended.actual[0, at]),
            suggested=int(blended.guesses[0, at]),
            precision=round(float(precision[0, at]), 4),
            recall=round(float(recall[0, at]), 4),
            f1=metrics.estimate(f1[:, at]),
            pdd_f1=round(float(pdd_f1[at]), 4),
            multirescnn_f1=round(float(network_f1[at]), 4),
        )
        for at, code in enumerate(known)
    ]
