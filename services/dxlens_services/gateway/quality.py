"""Metrics of what the model says, and of how far the notes are from those it was trained on."""

import asyncio
import collections
from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from prometheus_client import Counter, Gauge

from dxlens.api.model import ModelInfo
from dxlens.api.predictions import Prediction
from dxlens.nlp.reading import Reading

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
_FLUSH_SECONDS = 0.5
_RECENT_NOTES = 1_000
# Fewer notes differ from any distribution by chance.
_FEWEST_NOTES = 200

# For each suggested code of a note: its label in the metrics, its basis, and who voted for it.
Tally = list[tuple[str, str, int]]


class Quality:
    """Counts in plain containers, and moves the counts to Prometheus twice a second."""

    def __init__(self, model: ModelInfo, prevalence: NDArray[np.float32]) -> None:
        self._thresholds = {code.code: code.threshold for code in model.codes}
        self._trained = prevalence / max(prevalence.sum(), 1e-9)
        self._recent = np.zeros(len(prevalence))
        self._seen = 0
        self._rows: list[NDArray[np.int32]] = []
        self._suggested: collections.Counter[tuple[str, str, int]] = collections.Counter()
        self._unanswered = 0
        self._features = FEATURES.labels(model.model_version)
        self._suggestions, self._votes = cache(SUGGESTIONS.labels), cache(VOTES.labels)
        self._drift = DRIFT.labels(model.model_version)

    def code_label(self, code: str) -> str:
        """Only the codes that the models score are named, which bounds the number of series."""
        return code if code in self._thresholds else _OTHER_CODE

    def tally(self, prediction: Prediction) -> Tally:
        """Any thread may call this. The other methods belong to the event loop."""
        tally: Tally = []
        for code in prediction.codes:
            if not code.suggested:
                break
            if scores := code.scores:
                needed = self._thresholds[code.code]
                votes = (scores.pdd >= needed) + 2 * (scores.multirescnn >= needed)
                tally.append((code.code, code.basis, votes))
            else:
                tally.append((_OTHER_CODE, code.basis, -1))
        return tally

    def observe(self, readings: Sequence[Reading], tallies: list[Tally]) -> None:
        if not self._rows:
            asyncio.get_running_loop().call_later(_FLUSH_SECONDS, self.flush)
        self._rows += [reading.features.ids for reading in readings]
        self._unanswered += tallies.count([])
        self._suggested.update(chain(*tallies))

    def flush(self) -> None:
        rows, self._rows = self._rows, []
        if not rows:
            return
        NOTES.labels("suggested").inc(len(rows) - self._unanswered)
        NOTES.labels("nothing").inc(self._unanswered)
        for (code, basis, votes), count in self._suggested.items():
            self._suggestions(code, basis).inc(count)
            if votes >= 0:
                self._votes(_VOTERS[votes]).inc(count)
        self._suggested, self._unanswered = collections.Counter(), 0
        found = np.bincount(np.concatenate(rows), minlength=len(self._recent))
        self._features.inc(int(found.sum()))
        self._recent = self._recent * np.exp(-len(rows) / _RECENT_NOTES) + found
        self._seen += len(rows)
        if self._seen >= _FEWEST_NOTES:
            self._drift.set(divergence(self._recent, self._trained))


def divergence(counts: NDArray[np.floating], trained: NDArray[np.floating]) -> float:
    """Jensen-Shannon, in bits. Notes with no known feature at all are as far as can be."""
    if not counts.any():
        return 1.0
    shares = np.array([counts / counts.sum(), trained])
    ratios = np.divide(shares, shares.mean(axis=0), out=np.ones_like(shares), where=shares > 1e-30)
    return float((shares * np.log2(ratios)).sum() / 2)
