from dxlens.v1 import predictions_pb2 as _predictions_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ClaimCode(_message.Message):
    __slots__ = ("code", "poa")
    CODE_FIELD_NUMBER: _ClassVar[int]
    POA_FIELD_NUMBER: _ClassVar[int]
    code: str
    poa: str
    def __init__(self, code: _Optional[str] = ..., poa: _Optional[str] = ...) -> None: ...

class ClaimRequest(_message.Message):
    __slots__ = ("codes", "id", "setting", "patient", "admitted", "date", "procedures", "discharge_status")
    CODES_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    SETTING_FIELD_NUMBER: _ClassVar[int]
    PATIENT_FIELD_NUMBER: _ClassVar[int]
    ADMITTED_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    PROCEDURES_FIELD_NUMBER: _ClassVar[int]
    DISCHARGE_STATUS_FIELD_NUMBER: _ClassVar[int]
    codes: _containers.RepeatedCompositeFieldContainer[ClaimCode]
    id: str
    setting: str
    patient: _predictions_pb2.Patient
    admitted: str
    date: str
    procedures: _containers.RepeatedScalarFieldContainer[str]
    discharge_status: int
    def __init__(self, codes: _Optional[_Iterable[_Union[ClaimCode, _Mapping]]] = ..., id: _Optional[str] = ..., setting: _Optional[str] = ..., patient: _Optional[_Union[_predictions_pb2.Patient, _Mapping]] = ..., admitted: _Optional[str] = ..., date: _Optional[str] = ..., procedures: _Optional[_Iterable[str]] = ..., discharge_status: _Optional[int] = ...) -> None: ...

class CheckedCode(_message.Message):
    __slots__ = ("code", "title", "billable", "principal", "poa", "poa_exempt", "severity", "hcc", "flags")
    CODE_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    BILLABLE_FIELD_NUMBER: _ClassVar[int]
    PRINCIPAL_FIELD_NUMBER: _ClassVar[int]
    POA_FIELD_NUMBER: _ClassVar[int]
    POA_EXEMPT_FIELD_NUMBER: _ClassVar[int]
    SEVERITY_FIELD_NUMBER: _ClassVar[int]
    HCC_FIELD_NUMBER: _ClassVar[int]
    FLAGS_FIELD_NUMBER: _ClassVar[int]
    code: str
    title: str
    billable: bool
    principal: bool
    poa: str
    poa_exempt: bool
    severity: str
    hcc: _containers.RepeatedScalarFieldContainer[str]
    flags: _containers.RepeatedCompositeFieldContainer[_predictions_pb2.Flag]
    def __init__(self, code: _Optional[str] = ..., title: _Optional[str] = ..., billable: _Optional[bool] = ..., principal: _Optional[bool] = ..., poa: _Optional[str] = ..., poa_exempt: _Optional[bool] = ..., severity: _Optional[str] = ..., hcc: _Optional[_Iterable[str]] = ..., flags: _Optional[_Iterable[_Union[_predictions_pb2.Flag, _Mapping]]] = ...) -> None: ...

class CheckedClaim(_message.Message):
    __slots__ = ("id", "setting", "code_set_version", "codes", "drg", "hcc_version", "flags")
    ID_FIELD_NUMBER: _ClassVar[int]
    SETTING_FIELD_NUMBER: _ClassVar[int]
    CODE_SET_VERSION_FIELD_NUMBER: _ClassVar[int]
    CODES_FIELD_NUMBER: _ClassVar[int]
    DRG_FIELD_NUMBER: _ClassVar[int]
    HCC_VERSION_FIELD_NUMBER: _ClassVar[int]
    FLAGS_FIELD_NUMBER: _ClassVar[int]
    id: str
    setting: str
    code_set_version: str
    codes: _containers.RepeatedCompositeFieldContainer[CheckedCode]
    drg: _predictions_pb2.Drg
    hcc_version: str
    flags: _containers.RepeatedCompositeFieldContainer[_predictions_pb2.Flag]
    def __init__(self, id: _Optional[str] = ..., setting: _Optional[str] = ..., code_set_version: _Optional[str] = ..., codes: _Optional[_Iterable[_Union[CheckedCode, _Mapping]]] = ..., drg: _Optional[_Union[_predictions_pb2.Drg, _Mapping]] = ..., hcc_version: _Optional[str] = ..., flags: _Optional[_Iterable[_Union[_predictions_pb2.Flag, _Mapping]]] = ...) -> None: ...
