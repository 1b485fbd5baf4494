"""From notes that are read and scored to the answer: findings, candidates, rules, the claim."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from dxlens.api.claims import CheckedClaim, ClaimRequest
from dxlens.api.encounters import EncounterRequest, encounter_of, notes_of
from dxlens.api.facts import service_date
from dxlens.api.notes import Note
from dxlens.api.predictions import Prediction
from dxlens.coding import sequencing
from dxlens.coding.claims.check import check_claim, finish_claim
from dxlens.coding.decision.decider import Decider
from dxlens.coding.decision.site import Site
from dxlens.coding.encounter import Encounter
from dxlens.coding.gathering import gather_labels
from dxlens.coding.notes import ScoredNote
from dxlens.coding.picking.picker import Picker
from dxlens.coding.profiles import Profiles
from dxlens.coding.ranking import rank_suggested, runners_up
from dxlens.coding.response import excluded_codes, ranked_codes, uncovered_date
from dxlens.coding.rules.order import RULES
from dxlens.coding.rules.rulebook import Rulebook
from dxlens.io.bundle import Bundle
from dxlens.models.blend import Blend
from dxlens.models.labels import Labels
from dxlens.models.pdd.model import PddModel, PddScore
from dxlens.nlp.reading import Reading
from dxlens.terminology.code_set import CodeSet
from dxlens.terminology.version import terminology_version

Logits = NDArray[np.float32]


class Composer:
    def __init__(self, bundle: Bundle, pdd: PddModel) -> None:
        self._version, self._demo = bundle.version, bundle.demo
        self._pdd = pdd
        self.blend = Blend.load(bundle)
        self.code_set = CodeSet.load(bundle)
        self.labels = Labels.load(bundle)
        self.decider = Decider(Site.load(bundle))
        self.rulebook = Rulebook.load(bundle)
        self._pickers: dict[CodeSet, Picker] = {}

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        return cls(bundle, PddModel.load(bundle))

    def compose(
        self,
        notes: Sequence[Note],
        readings: Sequence[Reading],
        pdd_scores: Sequence[PddScore],
        network_logits: Logits,
    ) -> Iterator[Prediction]:
        """Code each note as an encounter of its own."""
        for at, note in enumerate(notes):
            own = slice(at, at + 1)
            encounter = self.open(
                encounter_of(note), readings[own], pdd_scores[own], network_logits[own]
            )
            yield self._answer_and_close(encounter)

    def compose_encounter(
        self,
        request: EncounterRequest,
        readings: Sequence[Reading],
        pdd_scores: Sequence[PddScore],
        network_logits: Logits,
    ) -> Prediction:
        named = [
            replace(sent, id=note.id)
            for sent, note in zip(request.notes, notes_of(request), strict=True)
        ]
        request = replace(request, notes=named)
        return self._answer_and_close(self.open(request, readings, pdd_scores, network_logits))

    def open(
        self,
        request: EncounterRequest,
        readings: Sequence[Reading],
        pdd_scores: Sequence[PddScore],
        network_logits: Logits,
    ) -> Encounter:
        """The encounter with its findings, before any rule."""
        pdd_logits = np.array([score.logits for score in pdd_scores])
        probabilities = self.blend.probabilities(pdd_logits, network_logits)
        chosen = self.blend.decide(probabilities[0])
        notes = []
        for number, at in enumerate(_earliest_first(request)):
            sent, reading = request.notes[at], readings[at]
            if not len(reading.features.ids):
                chosen[at] = False
            scores = pdd_scores[at], probabilities[:, at], chosen[at]
            notes.append(
                ScoredNote(number, sent.id, sent.type, sent.date, sent.text, reading, *scores)
            )
        code_set, covered = self.code_set.release_for(service_date(request.date))
        encounter = Encounter(request, notes, self._picker(code_set))
        if not covered:
            encounter.flags.append(uncovered_date(code_set))
        return encounter

    def answer(self, encounter: Encounter) -> Prediction:
        request, code_set = encounter.request, encounter.profiles.code_set
        with_rules = code_set.system is not None and not request.all_mentions
        if with_rules:
            encounter.apply(RULES)
            encounter.apply(self.decider.rules)
            encounter.apply(sequencing.RULES)
        else:
            gather_labels(encounter)
        ranked = rank_suggested(encounter, by_kind=with_rules)
        ranked += runners_up(encounter, request.top_k - len(ranked))
        prediction = Prediction(
            id=request.id,
            model_version=self._version,
            demo=self._demo,
            code_set_version=code_set.version or None,
            codes=ranked_codes(encounter, ranked, self._pdd),
            excluded=excluded_codes(encounter),
            setting=request.setting,
            terminology_version=terminology_version(),
            flags=encounter.flags,
            queries=encounter.queries,
        )
        return finish_claim(prediction, request, code_set)

    def check_claim(self, request: ClaimRequest) -> CheckedClaim:
        code_set, covered = self.code_set.release_for(service_date(request.date))
        checked = check_claim(request, code_set)
        if not covered:
            checked.flags.append(uncovered_date(code_set))
        return checked

    def _answer_and_close(self, encounter: Encounter) -> Prediction:
        prediction = self.answer(encounter)
        encounter.close()
        return prediction

    def _picker(self, code_set: CodeSet) -> Picker:
        if code_set not in self._pickers:
            self._pickers[code_set] = Picker(Profiles(code_set, self.rulebook, self.labels))
        return self._pickers[code_set]


def _earliest_first(request: EncounterRequest) -> list[int]:
    """A discharge summary has the last word. An undated note stays behind the one sent before."""
    places, day = [], ""
    for at, note in enumerate(request.notes):
        day = note.date or day
        places.append((note.type == "discharge", day, at))
    return [at for _, _, at in sorted(places)]
