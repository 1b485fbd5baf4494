"""Runs the outline's kernel on a bundle's tables, and learns the profiles that it asks for."""

import threading
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from dxlens.api.notes import Note
from dxlens.coding.outline import Outline, outline
from dxlens.coding.rules.profiles import Profiles
from dxlens.models.blend import Floats
from dxlens.models.pdd.links import Links
from dxlens.models.pdd.model import PddScore
from dxlens.nlp.reading import Reading


class Outliner:
    def __init__(self, profiles: Profiles, links: Links) -> None:
        self._profiles = profiles
        self._has_rules = profiles.code_set.system is not None
        labels = profiles.labels
        sharing = Counter(feature for label in labels.labels for feature in label.anchors)
        self._tables = (
            profiles.table,
            profiles.combinations,
            profiles.label_positions,
            links,
            max(sharing.values(), default=0),
            labels.billed,
        )
        # No profile may be learned while the kernel reads them.
        self._learning = threading.Lock()

    def outline(
        self,
        note: Note,
        reading: Reading,
        score: PddScore,
        probabilities: Floats,
        chosen: NDArray[np.bool_],
    ) -> Outline:
        """`chosen` says of each label whether it reached its threshold."""
        about_note = (
            reading.mentions,
            reading.wordings,
            probabilities,
            chosen if len(reading.features.ids) else np.zeros_like(chosen),
            *score,
            len(note.text),
            note.top_k,
            note.setting == "inpatient",
            self._has_rules and not note.all_mentions,
        )
        while True:
            with self._learning:
                found = Outline(*outline(self._profiles.lists.array, *self._tables, *about_note))
            if not len(found.unknown):
                return found
            for position in found.unknown.tolist():
                with self._learning:
                    self._profiles.learn(position)
