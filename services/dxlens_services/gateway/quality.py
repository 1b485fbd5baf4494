"""Metrics of what the model says, and of how far the notes are from those it was trained on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from prometheus_client import Counter, Gauge

from dxlens.api.model import ModelInfo
from dxlens.api.predictions import Prediction
from dxlens.nlp.reading import Reading
from dxlens_services.runtime.stepped_counter import Labels, SteppedCounter

NOTES = Counter("dxlens_notes", "Notes coded, with a suggestion or with nothing.", ["result"])
FEATURES = Counter("dxlens_features", "Features found in those notes.", ["model_version"])
SUGGESTIONS = Counter("dxlens_suggestions", "Suggested codes.", ["code", "basis"])
VOTES = Counter(
    "dxlens_model_votes", "Suggested codes, by the models that alone reach the threshold.", ["by"]
)
DRIFT = Gauge(
    "dxlens_feature_drift",
    "Jensen-Shannon divergence of recent notes' features from training, from 0 to 1.",
    ["model_version"],
    multiprocess_mode="livemax",
)

_OTHER_CODE = "other"
_VOTERS = ("neither", "pdd", "multirescnn", "both")
_RECENT_NOTES = 1_000
# Fewer notes differ from any distribution by chance.
_FEWEST_NOTES = 200
# The divergence costs as much as coding a note, so it is computed after this many answers.
_DRIFT_STEP = 100


class Suggestions(NamedTuple):
    """One answer's suggested codes, as labels of `SUGGESTIONS` and of `VOTES`."""

    codes: list[Labels]
    voters: list[Labels]


class Quality:
    """Whatever depends on a note's diagnoses is published only in steps of many answers."""

    def __init__(self, model: ModelInfo, prevalence: NDArray[np.float32]) -> None:
        self._thresholds = {code.code: code.threshold for code in model.codes}
        self._trained = prevalence / max(prevalence.sum(), 1e-9)
        self._recent = np.zeros(len(prevalence))
        self._notes_seen = self._pending_answers = 0
        self._pending_features: list[NDArray[np.int32]] = []
        self._suggestions, self._votes = SteppedCounter(SUGGESTIONS), SteppedCounter(VOTES)
        self._notes = {True: NOTES.labels("suggested"), False: NOTES.labels("nothing")}
        self._features = FEATURES.labels(model.model_version)
        self._drift = DRIFT.labels(model.model_version)

    def code_label(self, code: str) -> str:
        """Only the codes that the models score are named, which bounds the number of series."""
        return code if code in self._thresholds else _OTHER_CODE

    def suggestions_of(self, prediction: Prediction) -> Suggestions:
        """Any thread may call this. `observe` belongs to the event loop."""
        found = Suggestions([], [])
        for code in prediction.codes:
            if not code.suggested:
                break
            found.codes.append((self.code_label(code.code), code.basis))
            if (scores := code.scores) and (needed := self._thresholds.get(code.code)) is not None:
                votes = (scores.pdd >= needed) + 2 * (scores.multirescnn >= needed)
                found.voters.append((_VOTERS[votes],))
        return found

    def observe(self, readings: Sequence[Reading], answers: Sequence[Suggestions]) -> None:
        """There is an answer for each reading, or one for all the readings of an encounter."""
        for answer in answers:
            self._notes[bool(answer.codes)].inc(len(readings) // len(answers))
            self._suggestions.count(answer.codes)
            self._votes.count(answer.voters)
        feature_ids = [reading.features.ids for reading in readings]
        self._features.inc(sum(map(len, feature_ids)))
        self._pending_features += feature_ids
        self._pending_answers += len(answers)
        if self._pending_answers >= _DRIFT_STEP:
            self._update_drift()

    def _update_drift(self) -> None:
        notes, self._pending_features, self._pending_answers = self._pending_features, [], 0
        found = np.bincount(np.concatenate(notes), minlength=len(self._recent))
        self._recent = self._recent * np.exp(-len(notes) / _RECENT_NOTES) + found
        self._notes_seen += len(notes)
        if self._notes_seen >= _FEWEST_NOTES:
            self._drift.set(divergence(self._recent, self._trained))


def divergence(counts: NDArray[np.floating], trained: NDArray[np.floating]) -> float:
    """Jensen-Shannon, in bits. Notes with no known feature at all are as far as can be."""
    if not counts.any():
        return 1.0
    shares = np.array([counts / counts.sum(), trained])
    ratios = np.divide(shares, shares.mean(axis=0), out=np.ones_like(shares), where=shares > 1e-30)
    return float((shares * np.log2(ratios)).sum() / 2)
