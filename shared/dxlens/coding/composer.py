"""The last step: blend the two models, apply the rules, and put the answer into words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import NDArray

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
from dxlens.coding.outline import Outline
from dxlens.coding.outliner import Outliner
from dxlens.coding.rules.profiles import NONE, Description, Profiles
from dxlens.coding.rules.rulebook import Rulebook
from dxlens.coding.rules.verdicts import (
    BELOW_THRESHOLD,
    FIXED_WORDS,
    Reason,
    word_reason,
    word_remark,
)
from dxlens.io.bundle import Bundle
from dxlens.models.blend import Blend
from dxlens.models.labels import Labels
from dxlens.models.pdd.model import PddModel, PddScore
from dxlens.nlp.reading import Reading
from dxlens.terminology.code_set import CodeSet

_ASSERTIONS: tuple[AssertionName, ...] = get_args(AssertionName)
_RETIRED = int(Reason.RETIRED)
# More notes' probabilities would not fit the processor's cache.
_BLENDED_AT_ONCE = 8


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

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        return cls(bundle, PddModel.load(bundle))

    def compose(
        self,
        notes: Sequence[Note],
        readings: Sequence[Reading],
        pdd_scores: Sequence[PddScore],
        network_logits: NDArray[np.float32],
    ) -> Iterator[Prediction]:
        """Each is built as it is taken. Encoding one before taking the next saves a tenth."""
        outlines: list[Outline] = []
        for start in range(0, len(notes), _BLENDED_AT_ONCE):
            part = slice(start, start + _BLENDED_AT_ONCE)
            pdd_logits = np.array([score.logits for score in pdd_scores[part]])
            probabilities = self.blend.probabilities(pdd_logits, network_logits[part])
            blended = probabilities.swapaxes(0, 1), self.blend.decide(probabilities[0])
            read = notes[part], readings[part], pdd_scores[part]
            outlines += map(self._outliner.outline, *read, *blended)
        return map(self._answer, notes, outlines)

    def _answer(self, note: Note, found: Outline) -> Prediction:
        text, descriptions = note.text, self._descriptions
        evidence = [
            Evidence(start, end, text[start:end], _ASSERTIONS[assertion])
            for start, end, assertion in _rows(found.evidence)
        ]
        excluded = []
        for position, reason, cause, first, last in _rows(found.excluded):
            own = descriptions[position]
            why, detail = FIXED_WORDS.get(reason) or self._word_reason(own, reason, cause)
            excluded.append(ExcludedCode(own.code, own.title, why, detail, evidence[first:last]))
        codes, code_set_version = self._codes(found, evidence), self.code_set.version or None
        return Prediction(note.id, self._version, self._demo, code_set_version, codes, excluded)

    def _codes(self, found: Outline, evidence: list[Evidence]) -> list[Code]:
        descriptions, system = self._descriptions, self.code_set.system
        patterns = self._pdd.patterns_of(found.links.tolist())
        remarked = self._flags(_rows(found.remarks))
        codes = []
        for row, numbers in zip(_rows(found.codes), _rows(found.scores), strict=True):
            position, index, suggested, by_rule, below, assertion, first, last, low, high = row
            own = descriptions[position]
            flags = [*own.flags, *remarked.get(index, ())]
            if below:
                flags.append(BELOW_THRESHOLD)
            basis: Basis = "rule" if by_rule else "wording"
            probability = scores = logit = bias = None
            if own.label != NONE:
                probability, of_pdd, of_network, logit = numbers
                basis, scores, bias = "model", Scores(of_pdd, of_network), self._bias[own.label]
            codes.append(
                Code(
                    own.code,
                    system,
                    own.title,
                    probability,
                    suggested == 1,
                    _ASSERTIONS[assertion],
                    own.billable,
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

    def _flags(self, remarks: Iterator[tuple[int, ...]]) -> dict[int, list[Flag]]:
        named = defaultdict(list)
        for index, remark, position in remarks:
            named[index, remark].append(self._descriptions[position].code)
        flags: dict[int, list[Flag]] = {}
        for (index, remark), codes in named.items():
            flags.setdefault(index, []).extend(word_remark(remark, codes))
        return flags

    def _word_reason(self, own: Description, reason: int, cause: int) -> tuple[str, str]:
        fault = own.flags[0].message if reason == _RETIRED else own.vague_about
        return word_reason(reason, "" if cause == NONE else self._descriptions[cause].code, fault)


def _rows(table: NDArray[Any]) -> Iterator[tuple[Any, ...]]:
    """A list for each row would keep the garbage collector busy."""
    return zip(*table.T.tolist(), strict=True)
