from dxlens.v1 import predictions_pb2 as _predictions_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ExplanationRequest(_message.Message):
    __slots__ = ("text", "id", "code", "methods", "seed", "steps", "samples", "setting", "all_mentions", "idempotency_key", "patient", "date", "min_probability", "encounter")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    METHODS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    SAMPLES_FIELD_NUMBER: _ClassVar[int]
    SETTING_FIELD_NUMBER: _ClassVar[int]
    ALL_MENTIONS_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENCY_KEY_FIELD_NUMBER: _ClassVar[int]
    PATIENT_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    MIN_PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    ENCOUNTER_FIELD_NUMBER: _ClassVar[int]
    text: str
    id: str
    code: str
    methods: _containers.RepeatedScalarFieldContainer[str]
    seed: int
    steps: int
    samples: int
    setting: str
    all_mentions: bool
    idempotency_key: str
    patient: _predictions_pb2.Patient
    date: str
    min_probability: float
    encounter: _predictions_pb2.EncounterRequest
    def __init__(self, text: _Optional[str] = ..., id: _Optional[str] = ..., code: _Optional[str] = ..., methods: _Optional[_Iterable[str]] = ..., seed: _Optional[int] = ..., steps: _Optional[int] = ..., samples: _Optional[int] = ..., setting: _Optional[str] = ..., all_mentions: _Optional[bool] = ..., idempotency_key: _Optional[str] = ..., patient: _Optional[_Union[_predictions_pb2.Patient, _Mapping]] = ..., date: _Optional[str] = ..., min_probability: _Optional[float] = ..., encounter: _Optional[_Union[_predictions_pb2.EncounterRequest, _Mapping]] = ...) -> None: ...

class ExplanationId(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class DeleteExplanationResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Span(_message.Message):
    __slots__ = ("start", "end", "note")
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    start: int
    end: int
    note: str
    def __init__(self, start: _Optional[int] = ..., end: _Optional[int] = ..., note: _Optional[str] = ...) -> None: ...

class Attribution(_message.Message):
    __slots__ = ("feature", "value", "score", "spans", "wording_of")
    FEATURE_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    SPANS_FIELD_NUMBER: _ClassVar[int]
    WORDING_OF_FIELD_NUMBER: _ClassVar[int]
    feature: str
    value: float
    score: float
    spans: _containers.RepeatedCompositeFieldContainer[Span]
    wording_of: str
    def __init__(self, feature: _Optional[str] = ..., value: _Optional[float] = ..., score: _Optional[float] = ..., spans: _Optional[_Iterable[_Union[Span, _Mapping]]] = ..., wording_of: _Optional[str] = ...) -> None: ...

class Faithfulness(_message.Message):
    __slots__ = ("comprehensiveness", "sufficiency", "sensitivity")
    COMPREHENSIVENESS_FIELD_NUMBER: _ClassVar[int]
    SUFFICIENCY_FIELD_NUMBER: _ClassVar[int]
    SENSITIVITY_FIELD_NUMBER: _ClassVar[int]
    comprehensiveness: float
    sufficiency: float
    sensitivity: float
    def __init__(self, comprehensiveness: _Optional[float] = ..., sufficiency: _Optional[float] = ..., sensitivity: _Optional[float] = ...) -> None: ...

class Curves(_message.Message):
    __slots__ = ("comprehensiveness", "sufficiency", "sensitivity")
    COMPREHENSIVENESS_FIELD_NUMBER: _ClassVar[int]
    SUFFICIENCY_FIELD_NUMBER: _ClassVar[int]
    SENSITIVITY_FIELD_NUMBER: _ClassVar[int]
    comprehensiveness: _containers.RepeatedScalarFieldContainer[float]
    sufficiency: _containers.RepeatedScalarFieldContainer[float]
    sensitivity: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, comprehensiveness: _Optional[_Iterable[float]] = ..., sufficiency: _Optional[_Iterable[float]] = ..., sensitivity: _Optional[_Iterable[float]] = ...) -> None: ...

class MethodResult(_message.Message):
    __slots__ = ("method", "attributions", "faithfulness", "random_baseline", "curves", "beats_random", "pdd_agreement")
    METHOD_FIELD_NUMBER: _ClassVar[int]
    ATTRIBUTIONS_FIELD_NUMBER: _ClassVar[int]
    FAITHFULNESS_FIELD_NUMBER: _ClassVar[int]
    RANDOM_BASELINE_FIELD_NUMBER: _ClassVar[int]
    CURVES_FIELD_NUMBER: _ClassVar[int]
    BEATS_RANDOM_FIELD_NUMBER: _ClassVar[int]
    PDD_AGREEMENT_FIELD_NUMBER: _ClassVar[int]
    method: str
    attributions: _containers.RepeatedCompositeFieldContainer[Attribution]
    faithfulness: Faithfulness
    random_baseline: Faithfulness
    curves: Curves
    beats_random: bool
    pdd_agreement: float
    def __init__(self, method: _Optional[str] = ..., attributions: _Optional[_Iterable[_Union[Attribution, _Mapping]]] = ..., faithfulness: _Optional[_Union[Faithfulness, _Mapping]] = ..., random_baseline: _Optional[_Union[Faithfulness, _Mapping]] = ..., curves: _Optional[_Union[Curves, _Mapping]] = ..., beats_random: _Optional[bool] = ..., pdd_agreement: _Optional[float] = ...) -> None: ...

class Counterfactual(_message.Message):
    __slots__ = ("features", "spans", "probability_before", "probability_after", "threshold", "effect", "added", "gained", "lost", "text")
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    SPANS_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_BEFORE_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_AFTER_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    EFFECT_FIELD_NUMBER: _ClassVar[int]
    ADDED_FIELD_NUMBER: _ClassVar[int]
    GAINED_FIELD_NUMBER: _ClassVar[int]
    LOST_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    features: _containers.RepeatedScalarFieldContainer[str]
    spans: _containers.RepeatedCompositeFieldContainer[Span]
    probability_before: float
    probability_after: float
    threshold: float
    effect: str
    added: str
    gained: _containers.RepeatedScalarFieldContainer[str]
    lost: _containers.RepeatedScalarFieldContainer[str]
    text: str
    def __init__(self, features: _Optional[_Iterable[str]] = ..., spans: _Optional[_Iterable[_Union[Span, _Mapping]]] = ..., probability_before: _Optional[float] = ..., probability_after: _Optional[float] = ..., threshold: _Optional[float] = ..., effect: _Optional[str] = ..., added: _Optional[str] = ..., gained: _Optional[_Iterable[str]] = ..., lost: _Optional[_Iterable[str]] = ..., text: _Optional[str] = ...) -> None: ...

class Explanation(_message.Message):
    __slots__ = ("id", "state", "model_version", "demo", "code", "title", "network_probability", "methods", "most_faithful", "summary", "counterfactual", "error", "status", "reason", "probability", "steps", "decision", "evidence", "label", "note")
    ID_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    DEMO_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    NETWORK_PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    METHODS_FIELD_NUMBER: _ClassVar[int]
    MOST_FAITHFUL_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    COUNTERFACTUAL_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    id: str
    state: str
    model_version: str
    demo: bool
    code: str
    title: str
    network_probability: float
    methods: _containers.RepeatedCompositeFieldContainer[MethodResult]
    most_faithful: str
    summary: str
    counterfactual: Counterfactual
    error: _predictions_pb2.Problem
    status: str
    reason: str
    probability: float
    steps: _containers.RepeatedCompositeFieldContainer[_predictions_pb2.Step]
    decision: _predictions_pb2.Decision
    evidence: _containers.RepeatedCompositeFieldContainer[Span]
    label: str
    note: str
    def __init__(self, id: _Optional[str] = ..., state: _Optional[str] = ..., model_version: _Optional[str] = ..., demo: _Optional[bool] = ..., code: _Optional[str] = ..., title: _Optional[str] = ..., network_probability: _Optional[float] = ..., methods: _Optional[_Iterable[_Union[MethodResult, _Mapping]]] = ..., most_faithful: _Optional[str] = ..., summary: _Optional[str] = ..., counterfactual: _Optional[_Union[Counterfactual, _Mapping]] = ..., error: _Optional[_Union[_predictions_pb2.Problem, _Mapping]] = ..., status: _Optional[str] = ..., reason: _Optional[str] = ..., probability: _Optional[float] = ..., steps: _Optional[_Iterable[_Union[_predictions_pb2.Step, _Mapping]]] = ..., decision: _Optional[_Union[_predictions_pb2.Decision, _Mapping]] = ..., evidence: _Optional[_Iterable[_Union[Span, _Mapping]]] = ..., label: _Optional[str] = ..., note: _Optional[str] = ...) -> None: ...
