from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GetModelRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class KnownCode(_message.Message):
    __slots__ = ("code", "title", "billable", "support", "threshold", "precision", "recall", "f1", "held_out")
    CODE_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    BILLABLE_FIELD_NUMBER: _ClassVar[int]
    SUPPORT_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    PRECISION_FIELD_NUMBER: _ClassVar[int]
    RECALL_FIELD_NUMBER: _ClassVar[int]
    F1_FIELD_NUMBER: _ClassVar[int]
    HELD_OUT_FIELD_NUMBER: _ClassVar[int]
    code: str
    title: str
    billable: bool
    support: int
    threshold: float
    precision: float
    recall: float
    f1: float
    held_out: int
    def __init__(self, code: _Optional[str] = ..., title: _Optional[str] = ..., billable: _Optional[bool] = ..., support: _Optional[int] = ..., threshold: _Optional[float] = ..., precision: _Optional[float] = ..., recall: _Optional[float] = ..., f1: _Optional[float] = ..., held_out: _Optional[int] = ...) -> None: ...

class ModelInfo(_message.Message):
    __slots__ = ("model_version", "demo", "system", "code_set_version", "card", "metrics", "codes", "terminology_version")
    class MetricsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    DEMO_FIELD_NUMBER: _ClassVar[int]
    SYSTEM_FIELD_NUMBER: _ClassVar[int]
    CODE_SET_VERSION_FIELD_NUMBER: _ClassVar[int]
    CARD_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    CODES_FIELD_NUMBER: _ClassVar[int]
    TERMINOLOGY_VERSION_FIELD_NUMBER: _ClassVar[int]
    model_version: str
    demo: bool
    system: str
    code_set_version: str
    card: str
    metrics: _containers.ScalarMap[str, float]
    codes: _containers.RepeatedCompositeFieldContainer[KnownCode]
    terminology_version: str
    def __init__(self, model_version: _Optional[str] = ..., demo: _Optional[bool] = ..., system: _Optional[str] = ..., code_set_version: _Optional[str] = ..., card: _Optional[str] = ..., metrics: _Optional[_Mapping[str, float]] = ..., codes: _Optional[_Iterable[_Union[KnownCode, _Mapping]]] = ..., terminology_version: _Optional[str] = ...) -> None: ...
