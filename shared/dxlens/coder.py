"""The whole product in one process, with no server: `dxlens.load().predict(text)`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from dxlens.api.arguments import EncounterOptions, NoteOptions, Notes, build_encounter, build_note
from dxlens.api.encounters import EncounterRequest, notes_of
from dxlens.api.batches import CheckedBatch
from dxlens.api.codes import CodePage, CodeQuery
from dxlens.api.explanations import Explanation, ExplanationRequest
from dxlens.api.knowledge import PatternPage, PatternQuery
from dxlens.api.model import ModelInfo
from dxlens.api.notes import Note, Setting, check_note
from dxlens.api.predictions import NoteError, Prediction
from dxlens.coding.predictor import Predictor
from dxlens.io.bundle import Bundle
from dxlens.models.description import describe
from dxlens.models.pdd.knowledge import KnowledgeBase
from dxlens.terminology.search import CodeSearch

if TYPE_CHECKING:
    from dxlens.explain.explainer import Explainer

# Notes go through each step this many at a time, so that its tables stay in the processor's cache.
_SLICE = 128


class Coder(Predictor):
    """A loaded bundle. Threads may share one."""

    def predict(self, text: str, **options: Unpack[NoteOptions]) -> Prediction:
        """Code one note. The options are the fields of `Note`."""
        return next(self._code([build_note(text, options)]))

    def predict_encounter(
        self,
        notes: Notes | EncounterRequest | Mapping[str, Any],
        **options: Unpack[EncounterOptions],
    ) -> Prediction:
        """Code all the notes of one stay or visit into one claim."""
        request = build_encounter(notes, options)
        return self.composer.compose_encounter(request, *self.scorer.score(notes_of(request)))

    def predict_batch(
        self, notes: Sequence[Note | NoteError | str]
    ) -> list[Prediction | NoteError]:
        """One result a note, in order. A bad note gets a `NoteError`, and the rest go on."""
        return list(predict_each(self, notes))

    def explain(self, text: str, **options: Any) -> Explanation:
        """Explain the network's answer. The options are the fields of `ExplanationRequest`."""
        from dxlens.explain.task import prepare

        task = prepare(self, ExplanationRequest(text, **options))
        return self._explainer.explain(task)

    def model(self) -> ModelInfo:
        return describe(self.bundle)

    def patterns(self, **query: Any) -> PatternPage:
        """Search the knowledge base. The filters are the fields of `PatternQuery`."""
        return self._knowledge.query(PatternQuery(**query))

    def codes(self, q: str, *, limit: int = 20) -> CodePage:
        """Search the whole code set by code, title or common name."""
        return self._code_search.query(CodeQuery(q, limit))

    def _code(self, notes: Sequence[Note]) -> Iterator[Prediction]:
        return self.composer.compose(notes, *self.scorer.score(notes))

    @cached_property
    def _code_search(self) -> CodeSearch:
        return CodeSearch(self.bundle, self.composer.code_set)

    @cached_property
    def _knowledge(self) -> KnowledgeBase:
        return KnowledgeBase.load(self.bundle)

    @cached_property
    def _explainer(self) -> Explainer:
        from dxlens.explain.explainer import Explainer

        return Explainer(self)


def predict_each(
    coder: Coder, notes: Sequence[Note | NoteError | str]
) -> Iterator[Prediction | NoteError]:
    """The results of `predict_batch` one at a time, for a caller that need not hold them all."""
    batch = CheckedBatch(notes)
    return batch.results(
        prediction
        for start in range(0, len(batch.good), _SLICE)
        for prediction in coder._code(batch.good[start : start + _SLICE])
    )


def load(model: str | Path | None = None) -> Coder:
    """Load the bundle in the folder `model`, or else the demo model."""
    return Coder(Bundle(model))
