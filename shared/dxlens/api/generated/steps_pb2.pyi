from dxlens.v1 import predictions_pb2 as _predictions_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Notes(_message.Message):
    __slots__ = ("notes",)
    NOTES_FIELD_NUMBER: _ClassVar[int]
    notes: _containers.RepeatedCompositeFieldContainer[_predictions_pb2.Note]
    def __init__(self, notes: _Optional[_Iterable[_Union[_predictions_pb2.Note, _Mapping]]] = ...) -> None: ...

class Rows(_message.Message):
    __slots__ = ("ids", "values")
    IDS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[bytes]
    values: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, ids: _Optional[_Iterable[bytes]] = ..., values: _Optional[_Iterable[bytes]] = ...) -> None: ...

class Readings(_message.Message):
    __slots__ = ("rows", "mentions", "wordings", "tokens")
    ROWS_FIELD_NUMBER: _ClassVar[int]
    MENTIONS_FIELD_NUMBER: _ClassVar[int]
    WORDINGS_FIELD_NUMBER: _ClassVar[int]
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    rows: Rows
    mentions: _containers.RepeatedScalarFieldContainer[bytes]
    wordings: _containers.RepeatedScalarFieldContainer[bytes]
    tokens: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, rows: _Optional[_Union[Rows, _Mapping]] = ..., mentions: _Optional[_Iterable[bytes]] = ..., wordings: _Optional[_Iterable[bytes]] = ..., tokens: _Optional[_Iterable[bytes]] = ...) -> None: ...

class PddScores(_message.Message):
    __slots__ = ("logits", "matched")
    LOGITS_FIELD_NUMBER: _ClassVar[int]
    MATCHED_FIELD_NUMBER: _ClassVar[int]
    logits: _containers.RepeatedScalarFieldContainer[bytes]
    matched: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, logits: _Optional[_Iterable[bytes]] = ..., matched: _Optional[_Iterable[bytes]] = ...) -> None: ...

class Logits(_message.Message):
    __slots__ = ("logits",)
    LOGITS_FIELD_NUMBER: _ClassVar[int]
    logits: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, logits: _Optional[_Iterable[bytes]] = ...) -> None: ...
