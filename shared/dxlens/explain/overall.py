"""What the network leans on for each code across many notes (Zhou et al., 2025, section 4.3)."""

from collections import Counter, defaultdict

import msgspec
import torch

from dxlens.api.encounters import encounter_of
from dxlens.api.explanations import MethodName
from dxlens.api.notes import Note
from dxlens.coding.predictor import Predictor
from dxlens.explain.answer import Answer
from dxlens.explain.attribution import attribute, one_thread
from dxlens.explain.explainer import Explainer
from dxlens.explain.faithfulness import DECIMALS
from dxlens.explain.options import Options
from dxlens.explain.preparation import find_code, label_of
from dxlens.explain.task import counted_mentions, first_words


class Importance(msgspec.Struct):
    """`feature` is its commonest spelling, `score` its mean over all the code's notes.

    notes: how many of them hold it.
    """

    feature: str
    score: float
    notes: int
    wording_of: str | None = None


class CodeExplanation(msgspec.Struct):
    """`notes` counts those for which the code is suggested. Features come best first."""

    model_version: str
    demo: bool
    code: str
    title: str
    notes: int
    methods: dict[MethodName, list[Importance]]


class _Totals:
    """Sums over one code's notes. `words` counts how the notes write each feature."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.notes = 0
        self.words: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self.scores: defaultdict[MethodName, Counter[int]] = defaultdict(Counter)


class GlobalExplainer:
    """Takes notes one at a time and keeps only sums, so a file can be of any size."""

    def __init__(self, coder: Predictor, options: Options, code: str = "") -> None:
        self._coder, self._options = coder, options
        self._explainer = Explainer(coder.bundle)
        self._only = find_code(coder.composer.code_set, code) if code else None
        self._totals: dict[str, _Totals] = {}

    @one_thread()
    def add(self, note: Note) -> None:
        composer, scored = self._coder.composer, self._coder.scorer.score([note])
        encounter = composer.open(encounter_of(note), *scored)
        suggested = Answer(encounter, composer.answer(encounter)).suggested
        reading = scored.readings[0]
        ids, values = reading.features.ids, torch.tensor(reading.features.values)
        background = torch.tensor(self._explainer.background.narrowed(ids).rows)
        mentions = counted_mentions(reading.mentions, note.setting, note.all_mentions)
        words = first_words(note.text, mentions)
        for code in suggested if len(ids) else ():
            profile = encounter.profiles[code]
            if self._only not in (None, code) or (label := label_of(profile)) is None:
                continue
            totals = self._totals.setdefault(code, _Totals(profile.title))
            totals.notes += 1
            for feature, written in zip(ids.tolist(), words, strict=True):
                totals.words[feature][written] += 1
            log_odds = self._explainer.log_odds(ids, label)
            for method in dict.fromkeys(self._options.methods):
                scores = attribute(method, log_odds, values, background, self._options)
                totals.scores[method].update(dict(zip(ids.tolist(), scores.tolist(), strict=True)))

    def results(self, top: int) -> list[CodeExplanation]:
        """The codes, commonest first, each with its `top` features by each method."""
        version, demo = self._coder.bundle.version, self._coder.bundle.demo
        commonest_first = sorted(self._totals.items(), key=lambda item: (-item[1].notes, item[0]))
        return [
            CodeExplanation(version, demo, code, each.title, each.notes, self._top(each, top))
            for code, each in commonest_first
        ]

    def _top(self, totals: _Totals, top: int) -> dict[MethodName, list[Importance]]:
        def importance(feature: int, total: float) -> Importance:
            words = totals.words[feature]
            wording_of = self._explainer.vocabulary.wording_codes.get(feature)
            mean = round(total / totals.notes, DECIMALS)
            return Importance(words.most_common(1)[0][0], mean, words.total(), wording_of)

        return {
            method: [importance(*each) for each in scores.most_common(top)]
            for method, scores in totals.scores.items()
        }
