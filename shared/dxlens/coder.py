"""The whole product in one process, with no server: `dxlens.load().predict(text)`."""

from __future__ import annotations

import datetime
import threading
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from dxlens.api.arguments import (
    ClaimOptions,
    Codes,
    EncounterOptions,
    NoteOptions,
    Notes,
    build_claim,
    build_encounter,
    build_note,
    convert,
)
from dxlens.api.batches import CheckedBatch
from dxlens.api.claims import CheckedClaim
from dxlens.api.codes import CodePage, CodeQuery
from dxlens.api.documents import DocumentList
from dxlens.api.encounters import EncounterRequest, notes_of
from dxlens.api.explanations import Explanation, build_explanation
from dxlens.api.knowledge import PatternPage, PatternQuery
from dxlens.api.model import ModelInfo
from dxlens.api.notes import Note
from dxlens.api.predictions import NoteError, Prediction
from dxlens.coding.predictor import Predictor
from dxlens.coding.search import CodeSearch
from dxlens.errors import BundleError, InvalidInputError
from dxlens.io.bundle import DEMO, Bundle
from dxlens.models.description import describe
from dxlens.models.pdd.knowledge import KnowledgeBase

if TYPE_CHECKING:
    from pandas import DataFrame

    from dxlens.explain.explainer import Explainer

# Notes go through each step this many at a time, so that its tables stay in the processor's cache.
_SLICE = 128
_MOST_RESTORED = 4

_restored: dict[str, Coder] = {}
_readers = threading.local()


class Coder(Predictor):
    """A loaded bundle. Threads may share one."""

    def predict(self, text: str, **options: Unpack[NoteOptions]) -> Prediction:
        """Code one note. The options are the fields of `Note`."""
        note = build_note(text, options)
        return next(self._code([note])).with_notes({note.id: note.text})

    def predict_encounter(
        self,
        notes: Notes | EncounterRequest | Mapping[str, Any],
        **options: Unpack[EncounterOptions],
    ) -> Prediction:
        """Code all the notes of one stay or visit into one claim."""
        request = build_encounter(notes, options)
        parts = notes_of(request)
        answer = self.composer.compose_encounter(request, *self.scorer.score(parts))
        return answer.with_notes({note.id: note.text for note in parts})

    def predict_batch(
        self, notes: Sequence[Note | NoteError | str]
    ) -> list[Prediction | NoteError]:
        """One result a note, in order. A bad note gets a `NoteError`, and the rest go on."""
        batch = CheckedBatch(notes)
        slices = (batch.good[at : at + _SLICE] for at in range(0, len(batch.good), _SLICE))
        answers = (
            answer.with_notes({note.id: note.text})
            for part in slices
            for note, answer in zip(part, self._code(part), strict=True)
        )
        return list(batch.results(answers))

    def predict_frame(self, frame: DataFrame, **options: Any) -> DataFrame:
        """A row for each suggested code of a pandas DataFrame's `text`, under its `id`.

        The options are those of `dxlens predict`, such as `setting`, `encounter_column` and `keep`.
        """
        from dxlens.tabular.frames import predict_frame

        return predict_frame(self, frame, **options)

    def check_claim(self, codes: Codes, **options: Unpack[ClaimOptions]) -> CheckedClaim:
        """Run the edits on any list of codes, the principal one first, and group it."""
        return self.composer.check_claim(build_claim(codes, options))

    def read_document(self, data: bytes, content_type: str = "") -> DocumentList:
        """The text of a PDF, DOCX, HL7 v2, C-CDA or other file, and what it says of the patient."""
        from dxlens.documents.formats import with_text
        from dxlens.documents.reader_process import ReaderProcess

        if not isinstance(data, bytes):
            raise InvalidInputError(f"A document is bytes, not {type(data).__name__}.")
        # A reader serves one thread, and its child ends with that thread.
        reader = vars(_readers).setdefault("reader", ReaderProcess())
        return with_text(reader.read_all(data, content_type))

    def explain(self, text: str = "", **options: Any) -> Explanation:
        """Explain a suggested or withheld code. The options are those of `ExplanationRequest`."""
        from dxlens.explain.preparation import prepare

        task = prepare(self, build_explanation(text, options))
        return self._explainer.explain(task)

    def model(self) -> ModelInfo:
        return describe(self.bundle)

    def patterns(self, **query: Any) -> PatternPage:
        """Search the knowledge base. The filters are the fields of `PatternQuery`."""
        return self._knowledge.query(PatternQuery(**query))

    def codes(
        self, q: str, *, limit: int = 20, offset: int = 0, date: datetime.date | str | None = None
    ) -> CodePage:
        """Search the whole code set by code, title or common name."""
        query = convert({"q": q, "limit": limit, "offset": offset, "date": date}, CodeQuery)
        return self._code_search.query(query)

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the bundle is pickled, and not even that for the demo, which every install has."""
        return _restore, (self.bundle.version, None if self.bundle.path == DEMO else self.bundle)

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

        return Explainer.load(self.bundle)


def load(model: str | Path | None = None) -> Coder:
    """Load the bundle in the folder `model`, or else the demo model."""
    return Coder(Bundle(model))


def _restore(version: str, bundle: Bundle | None) -> Coder:
    """A process loads each model once, however many tasks bring it."""
    if version not in _restored:
        bundle = bundle or Bundle()
        if bundle.version != version:
            raise BundleError("The coder was pickled by another release of dxlens. Load it again.")
        if len(_restored) >= _MOST_RESTORED:
            del _restored[next(iter(_restored))]
        _restored[version] = Coder(bundle)
    return _restored[version]
