"""From a task to its explanation: the work of one job."""

from contextlib import suppress
from typing import Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from dxlens.api.explanations import Attribution, Explanation, ExplanationRequest, MethodResult, Span
from dxlens.api.notes import Note
from dxlens.coding.predictor import Predictor
from dxlens.errors import NotFoundError, UnavailableError
from dxlens.explain import verdict
from dxlens.explain.analysis import Analysis, analyse, log_odds_of
from dxlens.explain.attribution import LogOdds, one_thread
from dxlens.explain.background import Background
from dxlens.explain.counterfactual import Search
from dxlens.explain.faithfulness import DECIMALS
from dxlens.explain.task import Task, prepare
from dxlens.io.bundle import Bundle
from dxlens.models.multirescnn.network import MultiResCNN
from dxlens.nlp.reading import Reading, counted

MAX_SPANS = 100


class Explainer:
    """Explains the network on the features that a note holds. The others stay at zero."""

    def __init__(self, coder: Predictor) -> None:
        self.coder = coder
        self.network = MultiResCNN.load(coder.bundle)
        self.background = Background.load(coder.bundle)

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        return cls(Predictor(bundle))

    @one_thread()
    def explain(self, task: Task) -> Explanation:
        if task.model_version != self.coder.bundle.version:
            raise UnavailableError(
                f"The task is for model {task.model_version}, not {self.coder.bundle.version}."
            )
        blank = " " * task.characters
        note = Note(blank, top_k=0, setting=task.setting, all_mentions=task.all_mentions)
        reading = task.reading.unpack()
        ids, values = reading.features
        log_odds = self.log_odds(ids, task.label)
        analysis = analyse(log_odds, values, self.background.narrowed(ids), task.options)
        results = self._results(analysis, reading, note, task.label)
        best = verdict.most_faithful(results)
        search = Search(self.coder, note, reading, task.label)
        together = np.sum([method.scores for method in analysis.methods.values()], axis=0)
        counterfactual = search.run(ids[np.argsort(-together, kind="stable")].tolist())
        return msgspec.structs.replace(
            task.queued(""),
            state="done",
            network_probability=round(analysis.probability, DECIMALS),
            methods=results,
            most_faithful=best and best.method,
            summary=verdict.summarise(results, search.suggested, counterfactual is not None),
            counterfactual=counterfactual,
        )

    def warm_up(self) -> None:
        """Torch and Numba set themselves up on first use, which no caller should wait for."""
        text = ". ".join(self.coder.featurizer.vocabulary.names[:10])
        code = self.coder.composer.labels.labels[0].code
        request = ExplanationRequest(text, code=code, steps=2, samples=1, all_mentions=True)
        with suppress(NotFoundError):
            self.explain(prepare(self.coder, request))

    def log_odds(self, feature_ids: NDArray[np.int32], label: int) -> LogOdds:
        """The network, cut down to these features and to the labels that bear on this one."""
        if self.coder.composer.blend.exclusive:
            every_label = range(len(self.network.bias))
            return log_odds_of(self.network.narrowed(feature_ids, every_label), label, True)
        return log_odds_of(self.network.narrowed(feature_ids, [label]), 0, False)

    def _results(
        self, analysis: Analysis, reading: Reading, note: Note, label: int
    ) -> list[MethodResult]:
        pdd, names = self.coder.pdd, self.coder.featurizer.vocabulary.names
        ids = reading.features.ids.tolist()
        values = reading.features.values.astype(float).round(DECIMALS).tolist()
        spans = _spans_by_feature(reading, note)
        patterns = pdd.patterns_for(pdd.score([reading.features])[0], [label])[0]
        of_pdd = {f for pattern in patterns for f in pdd.features_of(pattern.id)} & set(ids)
        results = []
        for method, found in analysis.methods.items():
            scores, ranking = found.scores.astype(float).round(DECIMALS).tolist(), found.ranking
            attributions = [
                Attribution(names[ids[i]], values[i], scores[i], spans[ids[i]]) for i in ranking
            ]
            results.append(
                MethodResult(
                    method,
                    attributions,
                    found.faithfulness,
                    analysis.random,
                    found.curves,
                    verdict.beats(found.faithfulness, analysis.random),
                    verdict.agreement([ids[i] for i in ranking], of_pdd),
                )
            )
        return results


def _spans_by_feature(reading: Reading, note: Note) -> dict[int, list[Span]]:
    """The mentions that gave each feature its value. A negated one gave it nothing."""
    mentions = reading.mentions[counted(note) >> reading.mentions["assertion"] & 1 > 0]
    spans: dict[int, list[Span]] = {feature: [] for feature in reading.features.ids.tolist()}
    for feature, start, end, _, _ in mentions.tolist():
        if len(spans[feature]) < MAX_SPANS:
            spans[feature].append(Span(start, end))
    return spans
