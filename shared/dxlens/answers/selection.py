"""Which codes a note earns: those it states, and those the models choose and an anchor backs."""

from operator import itemgetter

import numpy as np

from dxlens.answers.mentions import mentions_of
from dxlens.api.notes import Note
from dxlens.features.reading import ASSERTION, SECTION, START, TARGET, Reading
from dxlens.rules.candidates import Candidate
from dxlens.rules.places import PLACE, places_of
from dxlens.rules.profiles import Profiles
from dxlens.rules.review import review
from dxlens.rules.worksheet import Worksheet


class Selector:
    def __init__(self, profiles: Profiles) -> None:
        self._profiles = profiles
        self._billed = profiles.labels.billed
        self._has_rules = profiles.code_set.system is not None
        self._anchors = [np.array(label.anchors, np.int32) for label in profiles.labels.labels]

    def select(self, note: Note, reading: Reading, chosen: list[int]) -> dict[int, Candidate]:
        """The candidates by position. `chosen` are the labels that reached their thresholds."""
        with_rules = self._has_rules and not note.all_mentions
        candidates = self._stated(reading, with_rules)
        chosen_set = set(chosen if len(reading.features.ids) else ())
        for label in sorted(chosen_set):
            if self._profiles.label_positions[label] not in candidates:
                self._anchor(label, reading, candidates, with_rules)
        for candidate in candidates.values() if self._billed or not with_rules else ():
            profile = candidate.profile
            if with_rules:
                candidate.backed = profile.is_backed(chosen_set)
            elif profile.label is not None:
                candidate.backed = profile.label in chosen_set
            else:
                candidate.backed = profile.catch_all is None
        if with_rules:
            review(Worksheet(self._profiles, candidates, chosen_set), note)
        return candidates

    def _stated(self, reading: Reading, with_rules: bool) -> dict[int, Candidate]:
        # A model's code stands for its subdivisions, unless a more billable one would serve better.
        as_labels = self._billed or not with_rules
        profiles = self._profiles
        candidates: dict[int, Candidate] = {}
        for mention in reading.wordings.tolist():
            if mention[TARGET] < 0:
                continue
            named = profiles[mention[TARGET]]
            place = PLACE[mention[ASSERTION]][mention[SECTION]]
            for position in named.states_labels if as_labels else named.states:
                if candidate := candidates.get(position):
                    candidate.mentions.append(mention)
                    candidate.said |= place
                else:
                    candidates[position] = Candidate(profiles[position], [mention], place)
                if not with_rules:
                    break  # Only the rules add the codes that a phrase implies.
        return candidates

    def _anchor(
        self, label: int, reading: Reading, candidates: dict[int, Candidate], with_rules: bool
    ) -> None:
        """Give a chosen label that the note does not state whatever anchors it has."""
        position = self._profiles.label_positions[label]
        candidate = candidates[position] = Candidate(self._profiles[position], [])
        if candidate.profile.billable is False:
            below = [c for c in candidates.values() if c.profile.stands_under == position]
            # The last is the label itself.
            if len(below) > 1:
                mentions = (mention for each in below for mention in each.mentions)
                candidate.mentions = sorted(mentions, key=itemgetter(START))
                if with_rules:
                    candidate.give_way_to(below[0])
                return
        if len(self._anchors[label]):
            may_share_span = self._billed or not with_rules
            candidate.mentions = mentions_of(
                self._anchors[label], reading.mentions, reading.wordings, may_share_span
            ).tolist()
            candidate.said = places_of(candidate.mentions)
        if with_rules and not candidate.mentions:
            candidate.withhold(
                "no_anchor", "The models lean to it, but no words in the note name it."
            )
