"""What the network leans on for each code across many notes (Zhou et al., 2025, section 4.3)."""

from collections import Counter, defaultdict

import msgspec
import torch

from dxlens.api.explanations import MethodName
from dxlens.api.notes import Note
from dxlens.explain.attribution import attribute, one_thread
from dxlens.explain.explainer import Explainer
from dxlens.explain.faithfulness import DECIMALS
from dxlens.explain.options import Options
from dxlens.explain.task import TaskMaker, read_and_predict


class Importance(msgspec.Struct):
    """`score` is the mean over all the code's notes, and `notes` counts those with the feature."""

    feature: str
    score: float
    notes: int


class CodeExplanation(msgspec.Struct):
    """`notes` counts those for which the code is suggested. Features come best first."""

    model_version: str
    demo: bool
    code: str
    title: str
    notes: int
    methods: dict[MethodName, list[Importance]]


class _Totals:
    def __init__(self) -> None:
        self.notes = 0
        self.holding: Counter[int] = Counter()
        self.scores: defaultdict[MethodName, Counter[int]] = defaultdict(Counter)


class Survey:
    """Takes notes one at a time and keeps only sums, so a file can be of any size."""

    def __init__(self, explainer: Explainer, options: Options, code: str = "") -> None:
        self._explainer, self._options = explainer, options
        self._maker = TaskMaker.of(explainer.coder)
        self._wanted = {self._maker.find(code)[0]} if code else set(self._maker.labels)
        self._totals: defaultdict[str, _Totals] = defaultdict(_Totals)

    @one_thread()
    def add(self, note: Note) -> None:
        reading, prediction = read_and_predict(self._explainer.coder, note)
        ids = reading.features.ids
        values = torch.tensor(reading.features.values)
        background = torch.tensor(self._explainer.background.narrowed(ids).rows)
        for code in prediction.codes if len(ids) else ():
            if code.suggested and code.code in self._wanted:
                totals = self._totals[code.code]
                totals.notes += 1
                totals.holding.update(ids.tolist())
                log_odds = self._explainer.log_odds(ids, self._maker.labels[code.code])
                for method in dict.fromkeys(self._options.methods):
                    scores = attribute(method, log_odds, values, background, self._options)
                    totals.scores[method].update(
                        dict(zip(ids.tolist(), scores.tolist(), strict=True))
                    )

    def results(self, top: int) -> list[CodeExplanation]:
        """The codes, commonest first, each with its `top` features by each method."""
        bundle = self._explainer.coder.bundle
        names = self._explainer.coder.featurizer.vocabulary.names
        found = []
        for code, totals in sorted(
            self._totals.items(), key=lambda item: (-item[1].notes, item[0])
        ):
            methods = {
                method: [
                    Importance(names[i], round(total / totals.notes, DECIMALS), totals.holding[i])
                    for i, total in scores.most_common(top)
                ]
                for method, scores in totals.scores.items()
            }
            title = self._maker.find(code)[1]
            found.append(
                CodeExplanation(bundle.version, bundle.demo, code, title, totals.notes, methods)
            )
        return found
