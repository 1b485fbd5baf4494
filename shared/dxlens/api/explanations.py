"""An explanation job and its result."""

from typing import Literal, get_args

import msgspec

from dxlens.api.notes import Setting
from dxlens.api.predictions import Problem

MethodName = Literal["feature_permutation", "integrated_gradients", "gradient_shap"]
METHODS: tuple[MethodName, ...] = get_args(MethodName)
METHOD_TITLES: dict[MethodName, str] = {
    "feature_permutation": "Feature Permutation",
    "integrated_gradients": "Integrated Gradients",
    "gradient_shap": "Gradient SHAP",
}
JobState = Literal["queued", "running", "done", "failed", "cancelled"]
FINAL_STATES: tuple[JobState, ...] = ("done", "failed", "cancelled")


class ExplanationRequest(msgspec.Struct, forbid_unknown_fields=True):
    """What to explain. With no code, the note's best code that the network scores."""

    text: str
    id: str = ""
    code: str = ""
    methods: tuple[MethodName, ...] = METHODS
    seed: int = 0
    steps: int = 32
    samples: int = 32
    setting: Setting = "inpatient"
    all_mentions: bool = False
    idempotency_key: str = ""


class Span(msgspec.Struct):
    start: int
    end: int


class Attribution(msgspec.Struct):
    """`score` is in log-odds. Above zero, the feature speaks for the code."""

    feature: str
    value: float
    score: float
    spans: list[Span]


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
    """Mentions whose removal withdraws the code from the suggestions.

    The probabilities are the blend's. A code can go while it is still above its threshold, for
    want of an anchor, and can be suggested from its wording while it is below.
    """

    features: list[str]
    spans: list[Span]
    probability_before: float
    probability_after: float
    threshold: float


class Explanation(msgspec.Struct):
    """A job. The fields after `code` are filled when it is done."""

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
