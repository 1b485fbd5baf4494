"""A worker's part of an explanation: the network's attributions, and how faithful they are."""

from typing import Self

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from dxlens.api.explanations import Attribution, Explanation, MethodResult, Span
from dxlens.errors import UnavailableError
from dxlens.explain import verdict
from dxlens.explain.analysis import Analysis, analyse, log_odds_of
from dxlens.explain.attribution import LogOdds, one_thread
from dxlens.explain.background import Background
from dxlens.explain.faithfulness import DECIMALS
from dxlens.explain.options import Options
from dxlens.explain.task import Task
from dxlens.io.bundle import Bundle
from dxlens.models.labels import Labels
from dxlens.models.multirescnn.narrowed import NarrowedNetwork, flatten_residual_blocks
from dxlens.models.multirescnn.network import MultiResCNN
from dxlens.models.pdd.model import PddModel
from dxlens.nlp.features.vocabulary import Vocabulary
from dxlens.nlp.reading import Features


class Explainer:
    """Explains the network on the features that a note holds. The others stay at zero."""

    def __init__(self, bundle: Bundle) -> None:
        self.version = bundle.version
        self.network = MultiResCNN.load(bundle)
        flatten_residual_blocks(self.network)
        self.background = Background.load(bundle)
        self.vocabulary = Vocabulary.load(bundle)
        self._pdd = PddModel.load(bundle)
        self._exclusive = Labels.load(bundle).exclusive

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        return cls(bundle)

    @one_thread()
    def explain(self, task: Task) -> Explanation:
        if task.model_version != self.version:
            raise UnavailableError(
                f"The task is for model {task.model_version}, not {self.version}."
            )
        result = replace(task.answer or task.queued(""), state="done")
        if task.label is not None:
            analysis = self._analyse(task.reading.features, task.label, task.options)
            result.network_probability = round(analysis.probability, DECIMALS)
            result.methods = self._results(analysis, task, task.label)
            result.most_faithful = verdict.most_faithful(analysis)
        result.summary = verdict.summarise(result)
        return result

    @one_thread()
    def warm_up(self) -> None:
        """Torch and Numba set themselves up on first use, which no caller should wait for."""
        features = Features(np.zeros(1, np.int32), np.ones(1, np.float32))
        self._analyse(features, 0, Options(steps=2, samples=1))
        self._in_patterns(features, 0)

    def log_odds(self, feature_ids: NDArray[np.int32], label: int) -> LogOdds:
        """The network, cut down to these features and to the labels that bear on this one."""
        if self._exclusive:
            every_label = range(len(self.network.bias))
            return log_odds_of(NarrowedNetwork(self.network, feature_ids, every_label), label, True)
        return log_odds_of(NarrowedNetwork(self.network, feature_ids, [label]), 0, False)

    def _analyse(self, features: Features, label: int, options: Options) -> Analysis:
        ids, values = features
        return analyse(self.log_odds(ids, label), values, self.background.narrowed(ids), options)

    def _in_patterns(self, features: Features, label: int) -> set[int]:
        """The note's features that PDD's matched patterns for the label use."""
        pdd = self._pdd
        patterns = pdd.patterns_for(pdd.score([features])[0], [label])[0]
        used = {feature for pattern in patterns for feature in pdd.features_of(pattern.id)}
        return used & set(features.ids.tolist())

    def _results(self, analysis: Analysis, task: Task, label: int) -> list[MethodResult]:
        features, wording_codes = task.reading.features, self.vocabulary.wording_codes
        ids, values = features.ids.tolist(), features.values.astype(float).round(DECIMALS).tolist()
        words = task.words or [self.vocabulary.names[feature] for feature in ids]
        spans, in_patterns = _spans_by_feature(task), self._in_patterns(features, label)
        results = []
        for method, found in analysis.methods.items():
            scores = found.scores.astype(float).round(DECIMALS).tolist()
            ranking = found.ranking.tolist()
            attributions = [
                Attribution(
                    words[i], values[i], scores[i], spans[ids[i]], wording_codes.get(ids[i])
                )
                for i in ranking
            ]
            results.append(
                MethodResult(
                    method,
                    attributions,
                    found.faithfulness,
                    analysis.random,
                    found.curves,
                    verdict.beats(found.faithfulness, analysis.random),
                    verdict.agreement([ids[i] for i in ranking], in_patterns),
                )
            )
        return results


def _spans_by_feature(task: Task) -> dict[int, list[Span]]:
    note = task.answer.note if task.answer else ""
    spans: dict[int, list[Span]] = {feature: [] for feature in task.reading.features.ids.tolist()}
    for feature, start, end in task.mentions()[["target", "start", "end"]].tolist():
        spans[feature].append(Span(start, end, note))
    return spans
