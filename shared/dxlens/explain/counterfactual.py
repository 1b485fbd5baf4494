"""A small set of mentions without which a code is no longer suggested."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from dxlens.api.explanations import Counterfactual, Span
from dxlens.api.notes import Note
from dxlens.api.predictions import Code
from dxlens.coding.predictor import Predictor
from dxlens.explain.faithfulness import DECIMALS
from dxlens.explain.removal import Spans, merged, spans_of, whole_phrases, without
from dxlens.nlp.reading import Reading, counted

MAX_TERMS = 20
# Each round tries this many terms from each of the evidence, PDD and the network.
_LEADS = 3


class _Term(NamedTuple):
    """A feature, or a code's wording, with all its mentions: one left behind would count."""

    name: str
    spans: Spans


class _Outcome(NamedTuple):
    """`suggestion` is the code as it would be served, or None if it is not suggested."""

    suggestion: Code | None
    probability: float
    reading: Reading


class Search:
    """Greedy: every step runs both models and the coding rules, as a prediction would."""

    def __init__(self, coder: Predictor, note: Note, reading: Reading, label: int) -> None:
        self._coder, self._note, self._reading, self._label = coder, note, reading, label
        self._code = coder.composer.labels.labels[label].code
        self._threshold = float(coder.composer.blend.thresholds[label])
        self._before = self._outcomes([note], [reading])[0]
        self.suggested = self._before.suggestion is not None

    def run(self, ranking: Sequence[int]) -> Counterfactual | None:
        """`ranking` lists the note's features, those that weigh most with the network first."""
        if not self.suggested:
            return None
        terms: list[_Term] = []
        now = self._before
        while now.suggestion:
            leads = self._leads(now.suggestion, now.reading, ranking)
            if not leads or len(terms) == MAX_TERMS:
                return None
            outcomes = self._without([[*terms, lead] for lead in leads])
            best = min(
                range(len(leads)),
                key=lambda i: (outcomes[i].suggestion is not None, outcomes[i].probability),
            )
            terms.append(leads[best])
            now = outcomes[best]
        # A later choice may have made an earlier one needless.
        for term in terms[-2::-1]:
            fewer = [other for other in terms if other is not term]
            if fewer and (outcome := self._without([fewer])[0]).suggestion is None:
                terms, now = fewer, outcome
        return Counterfactual(
            [term.name for term in terms],
            [Span(*span) for span in _all_spans(terms).tolist()],
            round(self._before.probability, DECIMALS),
            round(now.probability, DECIMALS),
            round(self._threshold, DECIMALS),
        )

    def _leads(self, code: Code, left: Reading, ranking: Sequence[int]) -> list[_Term]:
        """The terms worth trying next, among what is `left` of the note."""
        held = set(left.features.ids.tolist())
        of_pdd = (f for pattern in code.patterns for f in self._coder.pdd.features_of(pattern.id))
        sources = [self._evidence_terms(code, left)] + [
            (self._feature_term(feature, left) for feature in features if feature in held)
            for features in (of_pdd, ranking)
        ]
        return list(_distinct(chain(*(islice(_distinct(s), _LEADS) for s in sources))))

    def _evidence_terms(self, code: Code, left: Reading) -> Iterator[_Term]:
        """Wording suggests a code whatever the models say, even as a history that they ignore."""
        wordings, mentions = left.wordings, left.mentions
        for quote in code.evidence:
            for phrase in wordings[wordings["start"] == quote.start]:
                if phrase["target"] >= 0:
                    counting = counted(self._note) | 1 << int(phrase["assertion"])
                    name = f"wording of {self._coder.composer.code_set.code(phrase['target'])}"
                    yield _term(name, wordings, phrase["target"], counting, left)
            exact = (mentions["start"] == quote.start) & (mentions["end"] == quote.end)
            for feature in np.intersect1d(mentions["target"][exact], left.features.ids).tolist():
                yield self._feature_term(feature, left)

    def _feature_term(self, feature: int, left: Reading) -> _Term:
        name = self._coder.featurizer.vocabulary.names[feature]
        return _term(name, left.mentions, feature, counted(self._note), left)

    def _without(self, choices: Sequence[Sequence[_Term]]) -> list[_Outcome]:
        note, featurizer = self._note, self._coder.featurizer
        removals = [_all_spans(terms) for terms in choices]
        return self._outcomes(
            [replace(note, text=note.text[np.diff(spans).sum() :]) for spans in removals],
            [without(spans, self._reading, note, featurizer) for spans in removals],
        )

    def _outcomes(self, notes: list[Note], readings: list[Reading]) -> list[_Outcome]:
        composer, scored = self._coder.composer, self._coder.scorer.score_readings(readings)
        predictions = composer.compose(notes, *scored)
        pdd_logits = np.array([score.logits for score in scored.pdd_scores])
        blended = composer.blend.probabilities(pdd_logits, scored.network_logits)[0]
        return [
            _Outcome(
                next((c for c in prediction.codes if c.suggested and c.code == self._code), None),
                float(probabilities[self._label]),
                reading,
            )
            for prediction, probabilities, reading in zip(
                predictions, blended, readings, strict=True
            )
        ]


def _term(name: str, rows: np.ndarray, target: int, counting: int, left: Reading) -> _Term:
    """`counting` has a bit for each assertion whose mentions must go."""
    rows = rows[rows["target"] == target]
    return _Term(name, whole_phrases(spans_of(rows[counting >> rows["assertion"] & 1 > 0]), left))


def _all_spans(terms: Sequence[_Term]) -> Spans:
    return merged(np.concatenate([term.spans for term in terms]))


def _distinct(terms: Iterable[_Term]) -> Iterator[_Term]:
    """A phrase, its words and its bigram often come to the same spans."""
    seen = set()
    for term in terms:
        if (key := term.spans.tobytes()) not in seen:
            seen.add(key)
            yield term
