"""The last step: blend the two models, apply the rules, and attach the evidence."""

from collections.abc import Sequence
from typing import NamedTuple, Self, get_args

import numpy as np
from numpy.typing import NDArray

from dxlens.answers.mentions import mentions_of
from dxlens.answers.selection import Selector
from dxlens.api.notes import Note
from dxlens.api.predictions import (
    AssertionName,
    Basis,
    Code,
    Evidence,
    ExcludedCode,
    Flag,
    MatchedPattern,
    Prediction,
    Scores,
)
from dxlens.blend import Blend, Floats
from dxlens.bundle import Bundle
from dxlens.codes.code_set import CodeSet
from dxlens.features.reading import ASSERTION, Assertion, Reading
from dxlens.labels import Labels
from dxlens.pdd.model import PddModel, PddScore
from dxlens.rules.candidates import Candidate, Mention
from dxlens.rules.profiles import Profiles
from dxlens.rules.rulebook import Rulebook

MAX_EVIDENCE = 50
# A code that no model scored ranks as if it were an even bet.
_UNSCORED_RANK = 0.5
_DECIMALS = 6
_ASSERTIONS: tuple[AssertionName, ...] = get_args(AssertionName)
_BELOW_THRESHOLD = Flag(
    "below_threshold", "The note's wording backs this code; the models alone would not.", ()
)


class _Scored(NamedTuple):
    """One note's scores. `probabilities` has rows for the blend, PDD and the network."""

    pdd: PddScore
    probabilities: Floats
    chosen: list[int]


class Composer:
    def __init__(self, bundle: Bundle, pdd: PddModel) -> None:
        self._version, self._demo = bundle.version, bundle.demo
        self._pdd = pdd
        self._bias: list[float] = pdd.bias.tolist()
        self.blend = Blend.load(bundle)
        self.code_set = CodeSet.load(bundle)
        self.labels = Labels.load(bundle)
        self._profiles = Profiles(self.code_set, Rulebook.load(bundle), self.labels)
        self._selector = Selector(self._profiles)

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        return cls(bundle, PddModel.load(bundle))

    def compose(
        self,
        notes: Sequence[Note],
        readings: Sequence[Reading],
        pdd_scores: Sequence[PddScore],
        network_logits: NDArray[np.float32],
    ) -> list[Prediction]:
        pdd_logits = np.array([score.logits for score in pdd_scores])
        probabilities = np.array(self.blend.probabilities(pdd_logits, network_logits))
        decisions = self.blend.decide(probabilities[0])
        return [
            self._answer(
                notes[row],
                readings[row],
                _Scored(score, probabilities[:, row], decisions[row].nonzero()[0].tolist()),
            )
            for row, score in enumerate(pdd_scores)
        ]

    def _answer(self, note: Note, reading: Reading, scored: _Scored) -> Prediction:
        candidates = self._selector.select(note, reading, scored.chosen)
        suggested = [c for c in candidates.values() if c.backed and not c.reason]
        runners_up = self._runners_up(candidates, scored, note.top_k - len(suggested))
        codes = self._codes(note, reading, scored, suggested + runners_up)
        ranks = [
            (
                not note.all_mentions and candidate.profile.tier,
                -(_UNSCORED_RANK if code.probability is None else code.probability),
                -len(candidate.mentions),
                place,
            )
            for place, (candidate, code) in enumerate(zip(suggested, codes, strict=False))
        ]
        codes[: len(ranks)] = [codes[rank[-1]] for rank in sorted(ranks)]
        excluded = [
            ExcludedCode(
                c.profile.code,
                c.profile.title,
                c.reason,
                c.detail,
                _evidence(note.text, c.mentions),
            )
            for c in candidates.values()
            if c.reason
        ]
        code_set_version = self.code_set.version or None
        return Prediction(note.id, self._version, self._demo, code_set_version, codes, excluded)

    def _runners_up(
        self, candidates: dict[int, Candidate], scored: _Scored, count: int
    ) -> list[Candidate]:
        """The likeliest labels that are neither suggested nor withheld."""
        found: list[Candidate] = []
        for label in np.argsort(-scored.probabilities[0]) if count > 0 else ():
            profile = self._profiles[self._profiles.label_positions[label]]
            candidate = candidates.get(profile.position) or Candidate(profile, [], backed=False)
            if not candidate.backed and not candidate.reason and profile.catch_all is None:
                found.append(candidate)
                if len(found) == count:
                    break
        return found

    def _codes(
        self, note: Note, reading: Reading, scored: _Scored, candidates: list[Candidate]
    ) -> list[Code]:
        labels = [c.profile.label for c in candidates if c.profile.label is not None]
        model_fields = zip(
            *scored.probabilities.take(labels, axis=1).round(_DECIMALS).tolist(),
            scored.pdd.logits.take(labels).tolist(),
            self._pdd.patterns_for(scored.pdd, labels),
            strict=True,
        )
        codes = []
        for candidate in candidates:
            profile, mentions = candidate.profile, candidate.mentions
            label = profile.label
            flags = [*profile.flags, *candidate.flags]
            basis: Basis = "rule" if candidate.by_rule else "wording"
            probability = scores = logit = bias = None
            patterns: list[MatchedPattern] = []
            if label is not None:
                probability, of_pdd, of_network, logit, patterns = next(model_fields)
                basis, scores, bias = "model", Scores(of_pdd, of_network), self._bias[label]
                if not mentions and patterns:
                    mentions = self._mentions_behind(patterns, reading)
                if candidate.backed and label not in scored.chosen:
                    flags.append(_BELOW_THRESHOLD)
            codes.append(
                Code(
                    profile.code,
                    self.code_set.system,
                    profile.title,
                    probability,
                    candidate.backed,
                    _assertion(mentions, candidate.by_rule),
                    profile.billable,
                    basis,
                    scores,
                    logit,
                    bias,
                    _evidence(note.text, mentions),
                    patterns,
                    flags,
                )
            )
        return codes

    def _mentions_behind(self, patterns: list[MatchedPattern], reading: Reading) -> list[Mention]:
        """For a code with no anchor, the words of its heaviest patterns."""
        features = [f for pattern in patterns[:10] for f in self._pdd.features_of(pattern.id)]
        no_phrases = reading.wordings[:0]
        found = mentions_of(np.array(features, np.int32), reading.mentions, no_phrases, True)
        return found[:MAX_EVIDENCE].tolist()


def _evidence(text: str, mentions: list[Mention]) -> list[Evidence]:
    # Most codes have one mention, for which a comprehension would cost more than the work.
    evidence = []
    for _, start, end, assertion, _ in mentions[:MAX_EVIDENCE]:
        evidence.append(Evidence(start, end, text[start:end], _ASSERTIONS[assertion]))
    return evidence


def _assertion(mentions: list[Mention], by_rule: bool) -> AssertionName:
    """The firmest of the mentions. A combination is uncertain when any part of it is."""
    if len(mentions) == 1:
        return _ASSERTIONS[mentions[0][ASSERTION]]
    assertions = {mention[ASSERTION] for mention in mentions}
    if by_rule and Assertion.UNCERTAIN in assertions:
        return "uncertain"
    return _ASSERTIONS[min(assertions, default=Assertion.PRESENT)]
