from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Patient(_message.Message):
    __slots__ = ("age", "sex", "birth_date", "id")
    AGE_FIELD_NUMBER: _ClassVar[int]
    SEX_FIELD_NUMBER: _ClassVar[int]
    BIRTH_DATE_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    age: float
    sex: str
    birth_date: str
    id: str
    def __init__(self, age: _Optional[float] = ..., sex: _Optional[str] = ..., birth_date: _Optional[str] = ..., id: _Optional[str] = ...) -> None: ...

class Note(_message.Message):
    __slots__ = ("text", "id", "top_k", "setting", "all_mentions", "patient", "date", "billed", "min_probability", "nothing_billed")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    TOP_K_FIELD_NUMBER: _ClassVar[int]
    SETTING_FIELD_NUMBER: _ClassVar[int]
    ALL_MENTIONS_FIELD_NUMBER: _ClassVar[int]
    PATIENT_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    BILLED_FIELD_NUMBER: _ClassVar[int]
    MIN_PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    NOTHING_BILLED_FIELD_NUMBER: _ClassVar[int]
    text: str
    id: str
    top_k: int
    setting: str
    all_mentions: bool
    patient: Patient
    date: str
    billed: _containers.RepeatedScalarFieldContainer[str]
    min_probability: float
    nothing_billed: bool
    def __init__(self, text: _Optional[str] = ..., id: _Optional[str] = ..., top_k: _Optional[int] = ..., setting: _Optional[str] = ..., all_mentions: _Optional[bool] = ..., patient: _Optional[_Union[Patient, _Mapping]] = ..., date: _Optional[str] = ..., billed: _Optional[_Iterable[str]] = ..., min_probability: _Optional[float] = ..., nothing_billed: _Optional[bool] = ...) -> None: ...

class EncounterNote(_message.Message):
    __slots__ = ("text", "id", "type", "date", "patient_id")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    PATIENT_ID_FIELD_NUMBER: _ClassVar[int]
    text: str
    id: str
    type: str
    date: str
    patient_id: str
    def __init__(self, text: _Optional[str] = ..., id: _Optional[str] = ..., type: _Optional[str] = ..., date: _Optional[str] = ..., patient_id: _Optional[str] = ...) -> None: ...

class EncounterRequest(_message.Message):
    __slots__ = ("notes", "id", "top_k", "setting", "patient", "admitted", "date", "billed", "procedures", "discharge_status", "min_probability", "all_mentions", "nothing_billed")
    NOTES_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    TOP_K_FIELD_NUMBER: _ClassVar[int]
    SETTING_FIELD_NUMBER: _ClassVar[int]
    PATIENT_FIELD_NUMBER: _ClassVar[int]
    ADMITTED_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    BILLED_FIELD_NUMBER: _ClassVar[int]
    PROCEDURES_FIELD_NUMBER: _ClassVar[int]
    DISCHARGE_STATUS_FIELD_NUMBER: _ClassVar[int]
    MIN_PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    ALL_MENTIONS_FIELD_NUMBER: _ClassVar[int]
    NOTHING_BILLED_FIELD_NUMBER: _ClassVar[int]
    notes: _containers.RepeatedCompositeFieldContainer[EncounterNote]
    id: str
    top_k: int
    setting: str
    patient: Patient
    admitted: str
    date: str
    billed: _containers.RepeatedScalarFieldContainer[str]
    procedures: _containers.RepeatedScalarFieldContainer[str]
    discharge_status: int
    min_probability: float
    all_mentions: bool
    nothing_billed: bool
    def __init__(self, notes: _Optional[_Iterable[_Union[EncounterNote, _Mapping]]] = ..., id: _Optional[str] = ..., top_k: _Optional[int] = ..., setting: _Optional[str] = ..., patient: _Optional[_Union[Patient, _Mapping]] = ..., admitted: _Optional[str] = ..., date: _Optional[str] = ..., billed: _Optional[_Iterable[str]] = ..., procedures: _Optional[_Iterable[str]] = ..., discharge_status: _Optional[int] = ..., min_probability: _Optional[float] = ..., all_mentions: _Optional[bool] = ..., nothing_billed: _Optional[bool] = ...) -> None: ...

class Evidence(_message.Message):
    __slots__ = ("start", "end", "text", "assertion", "note")
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    ASSERTION_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    start: int
    end: int
    text: str
    assertion: str
    note: str
    def __init__(self, start: _Optional[int] = ..., end: _Optional[int] = ..., text: _Optional[str] = ..., assertion: _Optional[str] = ..., note: _Optional[str] = ...) -> None: ...

class MatchedPattern(_message.Message):
    __slots__ = ("id", "unit", "conditions", "weight", "support", "seeded")
    ID_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    CONDITIONS_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    SUPPORT_FIELD_NUMBER: _ClassVar[int]
    SEEDED_FIELD_NUMBER: _ClassVar[int]
    id: int
    unit: _containers.RepeatedScalarFieldContainer[int]
    conditions: _containers.RepeatedScalarFieldContainer[str]
    weight: float
    support: int
    seeded: bool
    def __init__(self, id: _Optional[int] = ..., unit: _Optional[_Iterable[int]] = ..., conditions: _Optional[_Iterable[str]] = ..., weight: _Optional[float] = ..., support: _Optional[int] = ..., seeded: _Optional[bool] = ...) -> None: ...

class Scores(_message.Message):
    __slots__ = ("pdd", "multirescnn")
    PDD_FIELD_NUMBER: _ClassVar[int]
    MULTIRESCNN_FIELD_NUMBER: _ClassVar[int]
    pdd: float
    multirescnn: float
    def __init__(self, pdd: _Optional[float] = ..., multirescnn: _Optional[float] = ...) -> None: ...

class Flag(_message.Message):
    __slots__ = ("kind", "message", "codes")
    KIND_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    CODES_FIELD_NUMBER: _ClassVar[int]
    kind: str
    message: str
    codes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, kind: _Optional[str] = ..., message: _Optional[str] = ..., codes: _Optional[_Iterable[str]] = ...) -> None: ...

class Step(_message.Message):
    __slots__ = ("rule", "guideline", "text")
    RULE_FIELD_NUMBER: _ClassVar[int]
    GUIDELINE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    rule: str
    guideline: str
    text: str
    def __init__(self, rule: _Optional[str] = ..., guideline: _Optional[str] = ..., text: _Optional[str] = ...) -> None: ...

class DecisionPattern(_message.Message):
    __slots__ = ("conditions", "weight", "support", "billed_share", "text")
    CONDITIONS_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    SUPPORT_FIELD_NUMBER: _ClassVar[int]
    BILLED_SHARE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    conditions: _containers.RepeatedScalarFieldContainer[str]
    weight: float
    support: int
    billed_share: float
    text: str
    def __init__(self, conditions: _Optional[_Iterable[str]] = ..., weight: _Optional[float] = ..., support: _Optional[int] = ..., billed_share: _Optional[float] = ..., text: _Optional[str] = ...) -> None: ...

class Decision(_message.Message):
    __slots__ = ("bias", "patterns")
    BIAS_FIELD_NUMBER: _ClassVar[int]
    PATTERNS_FIELD_NUMBER: _ClassVar[int]
    bias: float
    patterns: _containers.RepeatedCompositeFieldContainer[DecisionPattern]
    def __init__(self, bias: _Optional[float] = ..., patterns: _Optional[_Iterable[_Union[DecisionPattern, _Mapping]]] = ...) -> None: ...

class Code(_message.Message):
    __slots__ = ("code", "system", "title", "probability", "suggested", "assertion", "billable", "basis", "scores", "pdd_logit", "pdd_bias", "evidence", "patterns", "flags", "steps", "decision", "principal", "poa", "severity", "hcc")
    CODE_FIELD_NUMBER: _ClassVar[int]
    SYSTEM_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    SUGGESTED_FIELD_NUMBER: _ClassVar[int]
    ASSERTION_FIELD_NUMBER: _ClassVar[int]
    BILLABLE_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    PDD_LOGIT_FIELD_NUMBER: _ClassVar[int]
    PDD_BIAS_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    PATTERNS_FIELD_NUMBER: _ClassVar[int]
    FLAGS_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    PRINCIPAL_FIELD_NUMBER: _ClassVar[int]
    POA_FIELD_NUMBER: _ClassVar[int]
    SEVERITY_FIELD_NUMBER: _ClassVar[int]
    HCC_FIELD_NUMBER: _ClassVar[int]
    code: str
    system: str
    title: str
    probability: float
    suggested: bool
    assertion: str
    billable: bool
    basis: str
    scores: Scores
    pdd_logit: float
    pdd_bias: float
    evidence: _containers.RepeatedCompositeFieldContainer[Evidence]
    patterns: _containers.RepeatedCompositeFieldContainer[MatchedPattern]
    flags: _containers.RepeatedCompositeFieldContainer[Flag]
    steps: _containers.RepeatedCompositeFieldContainer[Step]
    decision: Decision
    principal: bool
    poa: str
    severity: str
    hcc: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, code: _Optional[str] = ..., system: _Optional[str] = ..., title: _Optional[str] = ..., probability: _Optional[float] = ..., suggested: _Optional[bool] = ..., assertion: _Optional[str] = ..., billable: _Optional[bool] = ..., basis: _Optional[str] = ..., scores: _Optional[_Union[Scores, _Mapping]] = ..., pdd_logit: _Optional[float] = ..., pdd_bias: _Optional[float] = ..., evidence: _Optional[_Iterable[_Union[Evidence, _Mapping]]] = ..., patterns: _Optional[_Iterable[_Union[MatchedPattern, _Mapping]]] = ..., flags: _Optional[_Iterable[_Union[Flag, _Mapping]]] = ..., steps: _Optional[_Iterable[_Union[Step, _Mapping]]] = ..., decision: _Optional[_Union[Decision, _Mapping]] = ..., principal: _Optional[bool] = ..., poa: _Optional[str] = ..., severity: _Optional[str] = ..., hcc: _Optional[_Iterable[str]] = ...) -> None: ...

class ExcludedCode(_message.Message):
    __slots__ = ("code", "title", "reason", "detail", "evidence", "steps", "probability", "decision", "replaced_by")
    CODE_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    REPLACED_BY_FIELD_NUMBER: _ClassVar[int]
    code: str
    title: str
    reason: str
    detail: str
    evidence: _containers.RepeatedCompositeFieldContainer[Evidence]
    steps: _containers.RepeatedCompositeFieldContainer[Step]
    probability: float
    decision: Decision
    replaced_by: str
    def __init__(self, code: _Optional[str] = ..., title: _Optional[str] = ..., reason: _Optional[str] = ..., detail: _Optional[str] = ..., evidence: _Optional[_Iterable[_Union[Evidence, _Mapping]]] = ..., steps: _Optional[_Iterable[_Union[Step, _Mapping]]] = ..., probability: _Optional[float] = ..., decision: _Optional[_Union[Decision, _Mapping]] = ..., replaced_by: _Optional[str] = ...) -> None: ...

class Query(_message.Message):
    __slots__ = ("code", "question", "options", "evidence")
    CODE_FIELD_NUMBER: _ClassVar[int]
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    code: str
    question: str
    options: _containers.RepeatedScalarFieldContainer[str]
    evidence: _containers.RepeatedCompositeFieldContainer[Evidence]
    def __init__(self, code: _Optional[str] = ..., question: _Optional[str] = ..., options: _Optional[_Iterable[str]] = ..., evidence: _Optional[_Iterable[_Union[Evidence, _Mapping]]] = ...) -> None: ...

class Drg(_message.Message):
    __slots__ = ("code", "title", "version", "mdc", "procedures_given", "caveats")
    CODE_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    MDC_FIELD_NUMBER: _ClassVar[int]
    PROCEDURES_GIVEN_FIELD_NUMBER: _ClassVar[int]
    CAVEATS_FIELD_NUMBER: _ClassVar[int]
    code: str
    title: str
    version: str
    mdc: str
    procedures_given: bool
    caveats: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, code: _Optional[str] = ..., title: _Optional[str] = ..., version: _Optional[str] = ..., mdc: _Optional[str] = ..., procedures_given: _Optional[bool] = ..., caveats: _Optional[_Iterable[str]] = ...) -> None: ...

class AuditedCode(_message.Message):
    __slots__ = ("code", "title", "reason", "evidence", "replacement", "flags", "severity", "hcc")
    CODE_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    REPLACEMENT_FIELD_NUMBER: _ClassVar[int]
    FLAGS_FIELD_NUMBER: _ClassVar[int]
    SEVERITY_FIELD_NUMBER: _ClassVar[int]
    HCC_FIELD_NUMBER: _ClassVar[int]
    code: str
    title: str
    reason: str
    evidence: _containers.RepeatedCompositeFieldContainer[Evidence]
    replacement: str
    flags: _containers.RepeatedCompositeFieldContainer[Flag]
    severity: str
    hcc: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, code: _Optional[str] = ..., title: _Optional[str] = ..., reason: _Optional[str] = ..., evidence: _Optional[_Iterable[_Union[Evidence, _Mapping]]] = ..., replacement: _Optional[str] = ..., flags: _Optional[_Iterable[_Union[Flag, _Mapping]]] = ..., severity: _Optional[str] = ..., hcc: _Optional[_Iterable[str]] = ...) -> None: ...

class Audit(_message.Message):
    __slots__ = ("supported", "unsupported", "missing", "more_specific", "billed_drg")
    SUPPORTED_FIELD_NUMBER: _ClassVar[int]
    UNSUPPORTED_FIELD_NUMBER: _ClassVar[int]
    MISSING_FIELD_NUMBER: _ClassVar[int]
    MORE_SPECIFIC_FIELD_NUMBER: _ClassVar[int]
    BILLED_DRG_FIELD_NUMBER: _ClassVar[int]
    supported: _containers.RepeatedCompositeFieldContainer[AuditedCode]
    unsupported: _containers.RepeatedCompositeFieldContainer[AuditedCode]
    missing: _containers.RepeatedCompositeFieldContainer[AuditedCode]
    more_specific: _containers.RepeatedCompositeFieldContainer[AuditedCode]
    billed_drg: Drg
    def __init__(self, supported: _Optional[_Iterable[_Union[AuditedCode, _Mapping]]] = ..., unsupported: _Optional[_Iterable[_Union[AuditedCode, _Mapping]]] = ..., missing: _Optional[_Iterable[_Union[AuditedCode, _Mapping]]] = ..., more_specific: _Optional[_Iterable[_Union[AuditedCode, _Mapping]]] = ..., billed_drg: _Optional[_Union[Drg, _Mapping]] = ...) -> None: ...

class Prediction(_message.Message):
    __slots__ = ("id", "model_version", "demo", "code_set_version", "codes", "excluded", "error", "setting", "terminology_version", "flags", "queries", "drg", "hcc_version", "audit")
    ID_FIELD_NUMBER: _ClassVar[int]
    MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    DEMO_FIELD_NUMBER: _ClassVar[int]
    CODE_SET_VERSION_FIELD_NUMBER: _ClassVar[int]
    CODES_FIELD_NUMBER: _ClassVar[int]
    EXCLUDED_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    SETTING_FIELD_NUMBER: _ClassVar[int]
    TERMINOLOGY_VERSION_FIELD_NUMBER: _ClassVar[int]
    FLAGS_FIELD_NUMBER: _ClassVar[int]
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    DRG_FIELD_NUMBER: _ClassVar[int]
    HCC_VERSION_FIELD_NUMBER: _ClassVar[int]
    AUDIT_FIELD_NUMBER: _ClassVar[int]
    id: str
    model_version: str
    demo: bool
    code_set_version: str
    codes: _containers.RepeatedCompositeFieldContainer[Code]
    excluded: _containers.RepeatedCompositeFieldContainer[ExcludedCode]
    error: Problem
    setting: str
    terminology_version: str
    flags: _containers.RepeatedCompositeFieldContainer[Flag]
    queries: _containers.RepeatedCompositeFieldContainer[Query]
    drg: Drg
    hcc_version: str
    audit: Audit
    def __init__(self, id: _Optional[str] = ..., model_version: _Optional[str] = ..., demo: _Optional[bool] = ..., code_set_version: _Optional[str] = ..., codes: _Optional[_Iterable[_Union[Code, _Mapping]]] = ..., excluded: _Optional[_Iterable[_Union[ExcludedCode, _Mapping]]] = ..., error: _Optional[_Union[Problem, _Mapping]] = ..., setting: _Optional[str] = ..., terminology_version: _Optional[str] = ..., flags: _Optional[_Iterable[_Union[Flag, _Mapping]]] = ..., queries: _Optional[_Iterable[_Union[Query, _Mapping]]] = ..., drg: _Optional[_Union[Drg, _Mapping]] = ..., hcc_version: _Optional[str] = ..., audit: _Optional[_Union[Audit, _Mapping]] = ...) -> None: ...

class Problem(_message.Message):
    __slots__ = ("code", "message", "retryable")
    CODE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    RETRYABLE_FIELD_NUMBER: _ClassVar[int]
    code: str
    message: str
    retryable: bool
    def __init__(self, code: _Optional[str] = ..., message: _Optional[str] = ..., retryable: _Optional[bool] = ...) -> None: ...

class PredictBatchRequest(_message.Message):
    __slots__ = ("notes",)
    NOTES_FIELD_NUMBER: _ClassVar[int]
    notes: _containers.RepeatedCompositeFieldContainer[Note]
    def __init__(self, notes: _Optional[_Iterable[_Union[Note, _Mapping]]] = ...) -> None: ...

class PredictBatchResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[Prediction]
    def __init__(self, results: _Optional[_Iterable[_Union[Prediction, _Mapping]]] = ...) -> None: ...
