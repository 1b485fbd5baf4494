"""Which codes a note earns: those it states, and those the models choose and an anchor backs."""

import numpy as np

from dxlens.answers.mentions import mentions_of
from dxlens.api.notes import Note
from dxlens.features.reading import TARGET, Reading
from dxlens.rules.candidates import Candidate
from dxlens.rules.profiles import Profiles
from dxlens.rules.review import Review, backed


class Selector:
    def __init__(self, profiles: Profiles) -> None:
        self._profiles = profiles
        self._billed = profiles.labels.billed
        self._has_rules = profiles.code_set.system is not None
        self._anchors = [np.array(label.anchors, np.int32) for label in profiles.labels.labels]

    def select(self, note: Note, reading: Reading, chosen: list[int]) -> dict[int, Candidate]:
        """The candidates by position. `chosen` are the labels that reached their thresholds."""
        with_rules = self._has_rules and not note.all_mentions
        # A model's code stands for its subdivisions, unless a more billable one would serve better.
        candidates = self._stated(reading, as_labels=self._billed or not with_rules)
        chosen_set = set(chosen if len(reading.features.ids) else ())
        for label in sorted(chosen_set):
            self._anchor(label, reading, candidates, with_rules)
        for candidate in candidates.values() if self._billed or not with_rules else ():
            profile = candidate.profile
            if with_rules:
                candidate.backed = backed(profile, chosen_set)
            else:
                candidate.backed = profile.label is None or profile.label in chosen_set
        if with_rules:
            Review(self._profiles, candidates, chosen_set).run(note.setting)
        return candidates

    def _stated(self, reading: Reading, as_labels: bool) -> dict[int, Candidate]:
        candidates: dict[int, Candidate] = {}
        for mention in reading.wordings.tolist():
            position = mention[TARGET]
            if position < 0:
                continue
            if as_labels:
                position = self._profiles[position].stands_under
            if position in candidates:
                candidates[position].mentions.append(mention)
            else:
                candidates[position] = Candidate(self._profiles[position], [mention])
        return candidates

    def _anchor(
        self, label: int, reading: Reading, candidates: dict[int, Candidate], with_rules: bool
    ) -> None:
        """Give a chosen label that the note does not state whatever anchors it has."""
        position = self._profiles.label_positions[label]
        if position in candidates:
            return
        profile = self._profiles[position]
        mentions = []
        if profile.billable is False:
            below = [c for c in candidates.values() if c.profile.stands_under == position]
            mentions = sorted((m for c in below for m in c.mentions), key=lambda m: m[1:])
        if not mentions and len(self._anchors[label]):
            may_share_span = self._billed or not with_rules
            mentions = mentions_of(
                self._anchors[label], reading.mentions, reading.wordings, may_share_span
            ).tolist()
        candidate = candidates[position] = Candidate(profile, mentions)
        if with_rules and not mentions:
            candidate.withhold(
                "no_anchor", "The models lean to it, but no words in the note name it."
            )
