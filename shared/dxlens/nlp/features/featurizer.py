"""From notes to their features, mentions and wordings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dxlens.api.notes import Note
from dxlens.io.bundle import Bundle
from dxlens.kernels.hashing import sieve_of
from dxlens.kernels.lookup import table_of
from dxlens.nlp.assertions.context import Context
from dxlens.nlp.features.mentions import count_features
from dxlens.nlp.features.vocabulary import Vocabulary
from dxlens.nlp.lexicon.lexicon import Lexicon
from dxlens.nlp.reader import read_text
from dxlens.nlp.reading import Features, Reading, counted
from dxlens.terminology.code_set import CodeSet

_OPENING_CHARACTERS = 400


def stands_for(code_set: CodeSet) -> NDArray[np.int32]:
    """For each code, the one whose wording it counts as: its label, or else its default."""
    return np.where(code_set.label_positions >= 0, code_set.label_positions, code_set.defaults)


def _wording_features(vocabulary: Vocabulary, code_set: CodeSet) -> NDArray[np.int32]:
    """For each code, the feature of its wording, or -1."""
    counted_as, features = stands_for(code_set), np.full(len(code_set), -1, np.int32)
    positions = {f: code_set.position(code) for f, code in vocabulary.wording_codes.items()}
    known = [(feature, at) for feature, at in positions.items() if at is not None]
    # A code that has been subdivided since training leaves its feature to its default.
    for feature, position in known:
        if code_set.label_for(position) < 0:
            features[counted_as[position]] = feature
    for feature, position in known:
        features[position] = feature
    return features[counted_as]


class Featurizer:
    """Reads notes for training and for serving. Several threads can share one.

    wording_features: for each position of the code set, the feature of its wording, or -1.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        lexicon: Lexicon,
        context: Context,
        wording_features: NDArray[np.int32],
    ) -> None:
        self.vocabulary = vocabulary
        self._context = context
        self._wording_features = wording_features
        table = table_of(vocabulary.hashes, np.arange(len(vocabulary)) + 1)
        matching = sieve_of(vocabulary.hashes), table, wording_features
        self._tables = lexicon.tables, context.tables, matching
        self._counting = len(vocabulary), _OPENING_CHARACTERS if vocabulary.prominence else 0

    @classmethod
    def build(
        cls,
        vocabulary: Vocabulary,
        code_set: CodeSet,
        lexicon: Lexicon,
        tables_dir: Path | None = None,
    ) -> Self:
        """With the built-in cues and sections, and those of the user's tables."""
        features = _wording_features(vocabulary, code_set)
        return cls(vocabulary, lexicon, Context.build(tables_dir), features)

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        vocabulary = Vocabulary.load(bundle)
        features = _wording_features(vocabulary, CodeSet.load(bundle))
        return cls(vocabulary, Lexicon.load(bundle), Context.load(bundle), features)

    def read(self, notes: Sequence[Note]) -> list[Reading]:
        readings = []
        for note in notes:
            mentions, wordings, tokens = read_text(note.text, *self._tables)
            readings.append(Reading(self.features_of(mentions, note), mentions, wordings, tokens))
        return readings

    def count(self, note: Note) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """The ids of the note's features, and how often it holds each."""
        mentions, _, _ = read_text(note.text, *self._tables)
        return count_features(mentions, *self._counting, counted(note))

    def features_of(self, mentions: NDArray[np.void], note: Note) -> Features:
        """The features that the note would have if these were all its mentions."""
        ids, counts = count_features(mentions, *self._counting, counted(note))
        return Features(ids, self.vocabulary.values(ids, counts))
