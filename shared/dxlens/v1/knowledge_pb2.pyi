from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class PatternQuery(_message.Message):
    __slots__ = ("q", "code", "unit", "id", "limit", "offset", "records")
    Q_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    RECORDS_FIELD_NUMBER: _ClassVar[int]
    q: str
    code: str
    unit: str
    id: int
    limit: int
    offset: int
    records: bool
    def __init__(self, q: _Optional[str] = ..., code: _Optional[str] = ..., unit: _Optional[str] = ..., id: _Optional[int] = ..., limit: _Optional[int] = ..., offset: _Optional[int] = ..., records: _Optional[bool] = ...) -> None: ...

class CodeWeight(_message.Message):
    __slots__ = ("code", "title", "weight")
    CODE_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    code: str
    title: str
    weight: float
    def __init__(self, code: _Optional[str] = ..., title: _Optional[str] = ..., weight: _Optional[float] = ...) -> None: ...

class Pattern(_message.Message):
    __slots__ = ("id", "unit", "conditions", "support", "residual", "seeded", "codes", "records")
    ID_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    CONDITIONS_FIELD_NUMBER: _ClassVar[int]
    SUPPORT_FIELD_NUMBER: _ClassVar[int]
    RESIDUAL_FIELD_NUMBER: _ClassVar[int]
    SEEDED_FIELD_NUMBER: _ClassVar[int]
    CODES_FIELD_NUMBER: _ClassVar[int]
    RECORDS_FIELD_NUMBER: _ClassVar[int]
    id: int
    unit: _containers.RepeatedScalarFieldContainer[int]
    conditions: _containers.RepeatedScalarFieldContainer[str]
    support: int
    residual: float
    seeded: bool
    codes: _containers.RepeatedCompositeFieldContainer[CodeWeight]
    records: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[int] = ..., unit: _Optional[_Iterable[int]] = ..., conditions: _Optional[_Iterable[str]] = ..., support: _Optional[int] = ..., residual: _Optional[float] = ..., seeded: _Optional[bool] = ..., codes: _Optional[_Iterable[_Union[CodeWeight, _Mapping]]] = ..., records: _Optional[_Iterable[str]] = ...) -> None: ...

class Unit(_message.Message):
    __slots__ = ("unit", "codes", "pattern_count")
    UNIT_FIELD_NUMBER: _ClassVar[int]
    CODES_FIELD_NUMBER: _ClassVar[int]
    PATTERN_COUNT_FIELD_NUMBER: _ClassVar[int]
    unit: _containers.RepeatedScalarFieldContainer[int]
    codes: _containers.RepeatedScalarFieldContainer[str]
    pattern_count: int
    def __init__(self, unit: _Optional[_Iterable[int]] = ..., codes: _Optional[_Iterable[str]] = ..., pattern_count: _Optional[int] = ...) -> None: ...

class PatternPage(_message.Message):
    __slots__ = ("model_version", "total", "units", "patterns")
    MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    UNITS_FIELD_NUMBER: _ClassVar[int]
    PATTERNS_FIELD_NUMBER: _ClassVar[int]
    model_version: str
    total: int
    units: _containers.RepeatedCompositeFieldContainer[Unit]
    patterns: _containers.RepeatedCompositeFieldContainer[Pattern]
    def __init__(self, model_version: _Optional[str] = ..., total: _Optional[int] = ..., units: _Optional[_Iterable[_Union[Unit, _Mapping]]] = ..., patterns: _Optional[_Iterable[_Union[Pattern, _Mapping]]] = ...) -> None: ...
