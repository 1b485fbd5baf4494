"""The three steps before the coding rules: read the notes, then score them with both models."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dxlens.api.notes import Note
from dxlens.models.multirescnn.scorer import NetworkScorer
from dxlens.models.pdd.model import PddModel, PddScore
from dxlens.nlp.features.featurizer import Featurizer
from dxlens.nlp.reading import Reading


class Scored(NamedTuple):
    """What `Composer.compose` needs beside the notes, in its order."""

    readings: list[Reading]
    pdd_scores: list[PddScore]
    network_logits: NDArray[np.float32]


class Scorer(NamedTuple):
    featurizer: Featurizer
    pdd: PddModel
    network: NetworkScorer

    def score(self, notes: Sequence[Note]) -> Scored:
        return self.score_readings(self.featurizer.read(notes))

    def score_readings(self, readings: list[Reading]) -> Scored:
        rows = [reading.features for reading in readings]
        return Scored(readings, self.pdd.score(rows), self.network.score(rows))
