"""The last step: blend the two models, apply the rules, and put the answer into words."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Self, get_args

import numpy as np
from numpy.typing import NDArray

from dxlens.answers.outline import Outline
from dxlens.answers.outliner import Outliner
from dxlens.api.notes import Note
from dxlens.api.predictions import (
    AssertionName,
    Basis,
    Code,
    Evidence,
    ExcludedCode,
    Flag,
    Prediction,
    Scores,
)
from dxlens.blend import Blend
from dxlens.bundle import Bundle
from dxlens.codes.code_set import CodeSet
from dxlens.features.reading import Reading
from dxlens.labels import Labels
from dxlens.pdd.model import PddModel, PddScore
from dxlens.rules.profiles import NONE, Profiles
from dxlens.rules.rulebook import Rulebook
from dxlens.rules.verdicts import BELOW_THRESHOLD, Reason, word_reason, word_remark

_ASSERTIONS: tuple[AssertionName, ...] = get_args(AssertionName)
_REMEMBERED = 1 << 15


class Composer:
    def __init__(self, bundle: Bundle, pdd: PddModel) -> None:
        self._version, self._demo = bundle.version, bundle.demo
        self._pdd = pdd
        self._bias: list[float] = pdd.bias.tolist()
        self.blend = Blend.load(bundle)
        self.code_set = CodeSet.load(bundle)
        self.labels = Labels.load(bundle)
        profiles = Profiles(self.code_set, Rulebook.load(bundle), self.labels)
        self._descriptions = profiles.descriptions
        self._outliner = Outliner(profiles, pdd.links)
        self._exclusion = lru_cache(_REMEMBERED)(self._word_exclusion)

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
        probabilities = self.blend.probabilities(pdd_logits, network_logits)
        decisions = self.blend.decide(probabilities[0])
        scored = pdd_scores, probabilities.swapaxes(0, 1), decisions
        outlines = list(map(self._outliner.outline, notes, readings, *scored))
        return list(map(self._answer, notes, outlines))

    def _answer(self, note: Note, found: Outline) -> Prediction:
        text, exclusion = note.text, self._exclusion
        evidence = [
            Evidence(start, end, text[start:end], _ASSERTIONS[assertion])
            for start, end, assertion in zip(*found.evidence.tolist(), strict=True)
        ]
        excluded = []
        for position, reason, cause, first, last in found.excluded.tolist():
            code, title, named, detail = exclusion(position, reason, cause)
            excluded.append(ExcludedCode(code, title, named, detail, evidence[first:last]))
        codes, code_set_version = self._codes(found, evidence), self.code_set.version or None
        return Prediction(note.id, self._version, self._demo, code_set_version, codes, excluded)

    def _codes(self, found: Outline, evidence: list[Evidence]) -> list[Code]:
        descriptions, system = self._descriptions, self.code_set.system
        patterns = list(map(self._pdd.pattern_of, found.links.tolist()))
        remarked = self._flags(found.remarks.tolist())
        codes = []
        for row, numbers in zip(found.codes.tolist(), found.scores.tolist(), strict=True):
            position, index, suggested, by_rule, below, assertion, first, last, low, high = row
            code, title, label, billable, own_flags, _ = descriptions[position]
            flags = [*own_flags, *remarked.get(index, ())]
            if below:
                flags.append(BELOW_THRESHOLD)
            basis: Basis = "rule" if by_rule else "wording"
            probability = scores = logit = bias = None
            if label != NONE:
                probability, of_pdd, of_network, logit = numbers
                basis, scores, bias = "model", Scores(of_pdd, of_network), self._bias[label]
            codes.append(
                Code(
                    code,
                    system,
                    title,
                    probability,
                    suggested == 1,
                    _ASSERTIONS[assertion],
                    billable,
                    basis,
                    scores,
                    logit,
                    bias,
                    evidence[first:last],
                    patterns[low:high],
                    flags,
                )
            )
        return codes

    def _flags(self, remarks: list[list[int]]) -> dict[int, list[Flag]]:
        named = defaultdict(list)
        for index, remark, position in remarks:
            named[index, remark].append(self._descriptions[position].code)
        flags: dict[int, list[Flag]] = {}
        for (index, remark), codes in named.items():
            flags.setdefault(index, []).extend(word_remark(remark, codes))
        return flags

    def _word_exclusion(self, position: int, reason: int, cause: int) -> tuple[str, ...]:
        code, title, _, _, flags, vague_about = self._descriptions[position]
        fault = flags[0].message if reason == Reason.RETIRED else vague_about
        displacing = "" if cause == NONE else self.code_set.code(cause)
        return code, title, *word_reason(Reason(reason), displacing, fault)
