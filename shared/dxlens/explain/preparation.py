"""The part of an explanation that needs the text: the prediction and the counterfactual.

It runs where the request arrives and needs no torch. Its result is a worker's task.
"""

import hashlib
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from dxlens.api.encounters import EncounterRequest, encounter_of, notes_of
from dxlens.api.explanations import (
    Explanation,
    ExplanationRequest,
    Span,
    check_explanation,
    note_of,
)
from dxlens.api.predictions import ExcludedCode
from dxlens.coding.composer import Composer
from dxlens.coding.predictor import Predictor
from dxlens.coding.profiles import Profile
from dxlens.errors import InvalidInputError, NotFoundError
from dxlens.explain.answer import Answer, Scoring, predict
from dxlens.explain.counterfactual import Search
from dxlens.explain.options import Options
from dxlens.explain.task import PackedReading, Task, counted_mentions, first_words
from dxlens.models.scoring import Scored
from dxlens.terminology.code_set import CodeSet
from dxlens.terminology.spelling import normalise_code


class Preparation:
    """Checks a request. Then, until there is a `task`: score `notes`, and call `advance`."""

    def __init__(self, composer: Composer, request: ExplanationRequest) -> None:
        check_explanation(request)
        methods = tuple(dict.fromkeys(request.methods))
        options = Options(methods, request.seed, request.steps, request.samples)
        self._work = _make_task(composer, request, options)
        self.notes = next(self._work)
        self.task: Task | None = None

    def advance(self, scored: Scored) -> None:
        try:
            self.notes = self._work.send(scored)
        except StopIteration as finished:
            self.task = finished.value


def prepare(coder: Predictor, request: ExplanationRequest) -> Task:
    """The task, from the models in this process."""
    preparation = Preparation(coder.composer, request)
    while preparation.task is None:
        preparation.advance(coder.scorer.score(preparation.notes))
    return preparation.task


def find_code(code_set: CodeSet, spelled: str) -> str:
    """The code or label, however it is spelled. No error quotes it: it may be a piece of a note."""
    position = code_set.position(spelled)
    if position is None and code_set.icd_version:
        with suppress(InvalidInputError):
            position = code_set.position(normalise_code(spelled, code_set.icd_version))
    if position is None:
        raise NotFoundError(f"The code is not in this model's {code_set.system or 'labels'}.")
    return code_set.code(position)


def label_of(profile: Profile) -> int | None:
    """The network's output for the code, or else for the label that it stands under."""
    if profile.label is None and profile.billable:
        return profile.stands_under.label
    return profile.label


def _make_task(composer: Composer, request: ExplanationRequest, options: Options) -> Scoring[Task]:
    encounter = _encounter_of(request)
    answer = yield from predict(composer, encounter)
    profile = _code_to_explain(answer, request.code)
    explanation = _as_predicted(answer, profile)

    label, reading, words = label_of(profile), PackedReading(), []
    note = None if label is None else answer.encounter.best_note(label)
    if label is not None and note and len(note.reading.features.ids):
        mentions = counted_mentions(
            note.reading.mentions, encounter.setting, encounter.all_mentions
        )
        reading = PackedReading.of(note.reading.features, mentions)
        words = first_words(note.text, mentions)
        explanation.label, explanation.note = composer.labels.labels[label].code, note.id
    elif explanation.status == "not_suggested":
        raise NotFoundError(
            "The code is neither suggested nor withheld, and the network does not score it for "
            "this note, so there is nothing to explain."
        )

    explanation.counterfactual = yield from Search(composer, answer, profile.code).run()
    return Task(
        model_version=explanation.model_version,
        demo=explanation.demo,
        code=profile.code,
        title=explanation.title,
        label=label if explanation.label else None,
        setting=encounter.setting,
        all_mentions=encounter.all_mentions,
        options=options,
        reading=reading,
        fingerprint=hashlib.sha256(msgspec.msgpack.encode(request)).hexdigest(),
        words=words,
        answer=explanation,
    )


def _encounter_of(request: ExplanationRequest) -> EncounterRequest:
    """With its notes named as a prediction names them, and no runners-up or audit to work out."""
    encounter = request.encounter
    if encounter is None:
        return replace(encounter_of(note_of(request)), top_k=0)
    named = zip(encounter.notes, notes_of(encounter), strict=True)
    notes = [replace(sent, id=note.id) for sent, note in named]
    return replace(encounter, notes=notes, top_k=0, billed=None)


def _code_to_explain(answer: Answer, asked: str) -> Profile:
    if not asked and not answer.suggested:
        raise NotFoundError(
            "No code is suggested, so there is nothing to explain. Name a code to explain that one."
        )
    profiles = answer.encounter.profiles
    return profiles[find_code(profiles.code_set, asked or answer.suggested[0])]


def _as_predicted(answer: Answer, profile: Profile) -> Explanation:
    version, demo = answer.prediction.model_version, answer.prediction.demo
    explanation = Explanation("", "done", version, demo, profile.code, profile.title)
    explanation.status = answer.status(profile.code)
    explanation.summary = f"{profile.code} is {explanation.status.replace('_', ' ')}."
    if served := answer.served(profile.code):
        explanation.probability = served.probability
        explanation.steps, explanation.decision = served.steps, served.decision
        explanation.evidence = [Span(each.start, each.end, each.note) for each in served.evidence]
    if isinstance(served, ExcludedCode):
        explanation.reason = served.reason
        explanation.summary += f" {served.detail}"
    return explanation
