from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CodeQuery(_message.Message):
    __slots__ = ("q", "limit", "offset", "date")
    Q_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    q: str
    limit: int
    offset: int
    date: str
    def __init__(self, q: _Optional[str] = ..., limit: _Optional[int] = ..., offset: _Optional[int] = ..., date: _Optional[str] = ...) -> None: ...

class ListedCode(_message.Message):
    __slots__ = ("code", "title", "billable", "replacements", "matched")
    CODE_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    BILLABLE_FIELD_NUMBER: _ClassVar[int]
    REPLACEMENTS_FIELD_NUMBER: _ClassVar[int]
    MATCHED_FIELD_NUMBER: _ClassVar[int]
    code: str
    title: str
    billable: bool
    replacements: _containers.RepeatedScalarFieldContainer[str]
    matched: str
    def __init__(self, code: _Optional[str] = ..., title: _Optional[str] = ..., billable: _Optional[bool] = ..., replacements: _Optional[_Iterable[str]] = ..., matched: _Optional[str] = ...) -> None: ...

class CodePage(_message.Message):
    __slots__ = ("system", "total", "codes")
    SYSTEM_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    CODES_FIELD_NUMBER: _ClassVar[int]
    system: str
    total: int
    codes: _containers.RepeatedCompositeFieldContainer[ListedCode]
    def __init__(self, system: _Optional[str] = ..., total: _Optional[int] = ..., codes: _Optional[_Iterable[_Union[ListedCode, _Mapping]]] = ...) -> None: ...
