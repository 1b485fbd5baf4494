"""An explanation job: the request with its checks, and the result."""

from collections.abc import Mapping
from typing import Any, Literal, get_args

import msgspec

from dxlens.api import facts
from dxlens.api.arguments import build_encounter, convert
from dxlens.api.encounters import EncounterRequest, check_encounter
from dxlens.api.facts import Patient, Setting
from dxlens.api.notes import Note, check_note, check_text
from dxlens.api.predictions import Decision, Problem, Step
from dxlens.errors import InvalidInputError

MethodName = Literal["feature_permutation", "integrated_gradients", "gradient_shap"]
METHODS: tuple[MethodName, ...] = get_args(MethodName)
METHOD_TITLES: dict[MethodName, str] = {
    "feature_permutation": "Feature Permutation",
    "integrated_gradients": "Integrated Gradients",
    "gradient_shap": "Gradient SHAP",
}
JobState = Literal["queued", "running", "done", "failed", "cancelled"]
FINAL_STATES: tuple[JobState, ...] = ("done", "failed", "cancelled")
Status = Literal["suggested", "withheld", "not_suggested"]

# The fields that make up a request's note. An encounter has them itself.
NOTE_FIELDS = ("text", "setting", "all_mentions", "patient", "date", "min_probability")


class ExplanationRequest(msgspec.Struct, forbid_unknown_fields=True):
    """A note's `text` or an `encounter`, and a code: by default the first that is suggested."""

    text: str = ""
    id: str = ""
    code: str = ""
    methods: tuple[MethodName, ...] = METHODS
    seed: int = 0
    steps: int = 32
    samples: int = 32
    setting: Setting = "inpatient"
    all_mentions: bool = False
    idempotency_key: str = ""
    patient: Patient | None = None
    date: str | None = None
    min_probability: float | None = None
    encounter: EncounterRequest | None = None


class Span(msgspec.Struct, gc=False):
    """`note` is the id of one of an encounter's notes, and empty for a note that was sent alone."""

    start: int
    end: int
    note: str = ""


class Attribution(msgspec.Struct, gc=False):
    """`feature` is words of the note. `score` is in log-odds: above zero speaks for the code.

    wording_of: the code whose ICD wording the words are, or None where they are a plain term.
    """

    feature: str
    value: float
    score: float
    spans: list[Span]
    wording_of: str | None = None


class Faithfulness(msgspec.Struct):
    """Higher comprehensiveness and sensitivity, and lower sufficiency, are more faithful."""

    comprehensiveness: float
    sufficiency: float
    sensitivity: float


class Curves(msgspec.Struct):
    """The three scores over successive windows of five features, most important first."""

    comprehensiveness: list[float]
    sufficiency: list[float]
    sensitivity: list[float]


class MethodResult(msgspec.Struct):
    method: MethodName
    attributions: list[Attribution]
    faithfulness: Faithfulness
    random_baseline: Faithfulness
    curves: Curves
    beats_random: bool
    pdd_agreement: float | None


class Counterfactual(msgspec.Struct):
    """A small change that withdraws a suggested code, or restores a withheld one.

    features, spans: the words to delete, and where they stand.
    added: a line to add at the end of the last note.
    probability_before, probability_after: as served, and 0 where a rule forbids the code or
        nothing names it. None for a code that has no probability.
    gained, lost: the other codes that the change suggests, and withdraws.
    text: all that in one sentence.
    """

    features: list[str]
    spans: list[Span]
    probability_before: float | None
    probability_after: float | None
    threshold: float | None
    effect: Literal["withdraws", "restores"] = "withdraws"
    added: str = ""
    gained: list[str] = []
    lost: list[str] = []
    text: str = ""


class Explanation(msgspec.Struct):
    """A job. The fields after `title` are filled when it is done.

    status, reason, probability, steps, decision, evidence: what the prediction says of the code.
    label: the network's output that `methods` explain: the code, or one that it stands under.
    note: which of an encounter's notes `methods` explain: the one that scores highest.
    """

    id: str
    state: JobState
    model_version: str
    demo: bool
    code: str
    title: str = ""
    network_probability: float | None = None
    methods: list[MethodResult] = []
    most_faithful: MethodName | None = None
    summary: str = ""
    counterfactual: Counterfactual | None = None
    error: Problem | None = None
    status: Status | None = None
    reason: str | None = None
    probability: float | None = None
    steps: list[Step] = []
    decision: Decision | None = None
    evidence: list[Span] = []
    label: str | None = None
    note: str = ""


def build_explanation(text: str, options: Mapping[str, Any]) -> ExplanationRequest:
    """From the arguments of a Python call. `encounter` is whatever `predict_encounter` takes."""
    if options.get("encounter") is None:
        check_text(text)
    else:
        options = {**options, "encounter": build_encounter(options["encounter"], {})}
    request = convert({"text": text, **options}, ExplanationRequest)
    check_explanation(request)
    return request


def check_explanation(request: ExplanationRequest) -> None:
    """Raise the error that names what is wrong with the note, the encounter or the ids."""
    for name in ("id", "code", "idempotency_key"):
        facts.check_id(getattr(request, name), name)
    if request.encounter is None:
        check_note(note_of(request))
        return
    check_encounter(request.encounter)
    unset = ExplanationRequest()
    for name in NOTE_FIELDS:
        if getattr(request, name) != getattr(unset, name):
            raise InvalidInputError(f"With encounter, {name} belongs inside the encounter.")


def note_of(request: ExplanationRequest) -> Note:
    """The note of a request that has no encounter. Its id is left out, so that no job stores it."""
    return Note(**{name: getattr(request, name) for name in NOTE_FIELDS})
