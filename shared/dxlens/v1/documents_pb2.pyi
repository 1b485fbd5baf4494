from dxlens.v1 import predictions_pb2 as _predictions_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class DocumentFile(_message.Message):
    __slots__ = ("data", "content_type")
    DATA_FIELD_NUMBER: _ClassVar[int]
    CONTENT_TYPE_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    content_type: str
    def __init__(self, data: _Optional[bytes] = ..., content_type: _Optional[str] = ...) -> None: ...

class Document(_message.Message):
    __slots__ = ("text", "format", "warning", "id", "type", "date", "patient", "patient_id", "setting", "admitted", "discharged")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    WARNING_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    PATIENT_FIELD_NUMBER: _ClassVar[int]
    PATIENT_ID_FIELD_NUMBER: _ClassVar[int]
    SETTING_FIELD_NUMBER: _ClassVar[int]
    ADMITTED_FIELD_NUMBER: _ClassVar[int]
    DISCHARGED_FIELD_NUMBER: _ClassVar[int]
    text: str
    format: str
    warning: str
    id: str
    type: str
    date: str
    patient: _predictions_pb2.Patient
    patient_id: str
    setting: str
    admitted: str
    discharged: str
    def __init__(self, text: _Optional[str] = ..., format: _Optional[str] = ..., warning: _Optional[str] = ..., id: _Optional[str] = ..., type: _Optional[str] = ..., date: _Optional[str] = ..., patient: _Optional[_Union[_predictions_pb2.Patient, _Mapping]] = ..., patient_id: _Optional[str] = ..., setting: _Optional[str] = ..., admitted: _Optional[str] = ..., discharged: _Optional[str] = ...) -> None: ...

class DocumentKey(_message.Message):
    __slots__ = ("patient_id", "id")
    PATIENT_ID_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    patient_id: str
    id: str
    def __init__(self, patient_id: _Optional[str] = ..., id: _Optional[str] = ...) -> None: ...

class DocumentList(_message.Message):
    __slots__ = ("documents", "skipped", "withdrawn")
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    WITHDRAWN_FIELD_NUMBER: _ClassVar[int]
    documents: _containers.RepeatedCompositeFieldContainer[Document]
    skipped: _containers.RepeatedScalarFieldContainer[str]
    withdrawn: _containers.RepeatedCompositeFieldContainer[DocumentKey]
    def __init__(self, documents: _Optional[_Iterable[_Union[Document, _Mapping]]] = ..., skipped: _Optional[_Iterable[str]] = ..., withdrawn: _Optional[_Iterable[_Union[DocumentKey, _Mapping]]] = ...) -> None: ...
