"""A request made ready for a worker: features and offsets, and none of the note's text."""

from __future__ import annotations

import hashlib
from contextlib import suppress
from typing import Self

import msgspec
import numpy as np

from dxlens.api import limits
from dxlens.api.explanations import Explanation, ExplanationRequest
from dxlens.api.notes import Note, Setting, check_note
from dxlens.api.predictions import Prediction
from dxlens.coding.predictor import Predictor
from dxlens.errors import InvalidInputError, NotFoundError
from dxlens.explain.options import Options
from dxlens.io.bundle import Bundle
from dxlens.models.labels import Labels
from dxlens.nlp.reading import MENTION, Features, Reading
from dxlens.terminology.code_set import CodeSet
from dxlens.terminology.spelling import normalise_code


class PackedReading(msgspec.Struct):
    """A `Reading` as little-endian bytes, less its tokens, which would give its words away."""

    ids: bytes
    values: bytes
    mentions: bytes
    wordings: bytes

    @classmethod
    def of(cls, reading: Reading) -> Self:
        return cls(
            reading.features.ids.astype("<i4").tobytes(),
            reading.features.values.astype("<f4").tobytes(),
            reading.mentions.tobytes(),
            reading.wordings.tobytes(),
        )

    def unpack(self) -> Reading:
        ids, values = np.frombuffer(self.ids, "<i4"), np.frombuffer(self.values, "<f4")
        return Reading(
            Features(ids.astype(np.int32), values.astype(np.float32)),
            np.frombuffer(self.mentions, MENTION).copy(),
            np.frombuffer(self.wordings, MENTION).copy(),
        )


class Task(msgspec.Struct):
    """All that a worker needs. Its ids mean something to one model version only.

    label: the network's output that is explained.
    characters: the note's length, which the coding rules weigh.
    fingerprint: a hash of the request, which tells a retry from a reused idempotency key.
    """

    model_version: str
    demo: bool
    code: str
    title: str
    label: int
    setting: Setting
    all_mentions: bool
    options: Options
    reading: PackedReading
    characters: int
    fingerprint: str

    def queued(self, job_id: str) -> Explanation:
        return Explanation(job_id, "queued", self.model_version, self.demo, self.code, self.title)


def note_of(request: ExplanationRequest) -> Note:
    """Check the request, and give the note whose reading and prediction its task needs."""
    note = Note(
        request.text, request.id, setting=request.setting, all_mentions=request.all_mentions
    )
    check_note(note)
    _options_of(request)
    for name in ("code", "idempotency_key"):
        if len(getattr(request, name)) > limits.MAX_ID_CHARACTERS:
            raise InvalidInputError(f"{name} is longer than {limits.MAX_ID_CHARACTERS} characters.")
    return note


def _options_of(request: ExplanationRequest) -> Options:
    methods = tuple(dict.fromkeys(request.methods))
    return Options(methods, request.seed, request.steps, request.samples)


class TaskMaker:
    """Settles which code a request is about, and refuses one that the network does not score."""

    def __init__(self, bundle: Bundle, code_set: CodeSet, labels: Labels) -> None:
        self._bundle = bundle
        self._code_set = code_set
        self.labels = {label.code: number for number, label in enumerate(labels.labels)}

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        return cls(bundle, CodeSet.load(bundle), Labels.load(bundle))

    @classmethod
    def of(cls, coder: Predictor) -> Self:
        return cls(coder.bundle, coder.composer.code_set, coder.composer.labels)

    def make(self, request: ExplanationRequest, reading: Reading, prediction: Prediction) -> Task:
        """`reading` and `prediction` are those of `note_of(request)`."""
        scored = (code.code for code in prediction.codes if code.code in self.labels)
        wanted = request.code or next(scored, None)
        if wanted is None:
            raise NotFoundError("The network scores none of the note's codes. Name one to explain.")
        code, title = self.find(wanted)
        if not len(reading.features.ids):
            raise NotFoundError(
                "The note asserts no term that the network knows, so there is nothing to explain."
            )
        return Task(
            model_version=self._bundle.version,
            demo=self._bundle.demo,
            code=code,
            title=title,
            label=self.labels[code],
            setting=request.setting,
            all_mentions=request.all_mentions,
            options=_options_of(request),
            reading=PackedReading.of(reading),
            characters=len(request.text),
            fingerprint=hashlib.sha256(msgspec.msgpack.encode(request)).hexdigest(),
        )

    def find(self, spelled: str) -> tuple[str, str]:
        """The code and its title, however it is spelled, if the network scores it."""
        code_set = self._code_set
        position = code_set.position(spelled)
        if position is None and code_set.icd_version:
            # That error would quote the value, which here may be a piece of a note.
            with suppress(InvalidInputError):
                position = code_set.position(normalise_code(spelled, code_set.icd_version))
        if position is None:
            raise NotFoundError(f"The code is not in this model's {code_set.system or 'labels'}.")
        code = code_set.code(position)
        if code in self.labels:
            return code, code_set.title(position)
        if code_set.label_for(position) >= 0:
            label = code_set.code(code_set.label_for(position))
            raise NotFoundError(f"The network scores that code as part of {label}: name that.")
        raise NotFoundError(
            "The network does not score that code, so it has no answer to explain. Such a code is "
            "suggested from its wording or by a rule, which the prediction's evidence shows."
        )


def prepare(coder: Predictor, request: ExplanationRequest) -> Task:
    """The task, from the models in this process."""
    return TaskMaker.of(coder).make(request, *read_and_predict(coder, note_of(request)))


def read_and_predict(coder: Predictor, note: Note) -> tuple[Reading, Prediction]:
    scored = coder.scorer.score([note])
    return scored.readings[0], next(coder.composer.compose([note], *scored))
