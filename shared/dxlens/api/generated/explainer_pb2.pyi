from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class Submission(_message.Message):
    __slots__ = ("task", "owner", "idempotency_key")
    TASK_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENCY_KEY_FIELD_NUMBER: _ClassVar[int]
    task: bytes
    owner: str
    idempotency_key: str
    def __init__(self, task: _Optional[bytes] = ..., owner: _Optional[str] = ..., idempotency_key: _Optional[str] = ...) -> None: ...

class JobId(_message.Message):
    __slots__ = ("id", "owner")
    ID_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    id: str
    owner: str
    def __init__(self, id: _Optional[str] = ..., owner: _Optional[str] = ...) -> None: ...

class Job(_message.Message):
    __slots__ = ("explanation",)
    EXPLANATION_FIELD_NUMBER: _ClassVar[int]
    explanation: bytes
    def __init__(self, explanation: _Optional[bytes] = ...) -> None: ...

class JobDeleted(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
