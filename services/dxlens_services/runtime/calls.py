"""One call in progress, on any transport."""

import asyncio
import random
import re
import time
from collections.abc import Mapping
from typing import Any, Protocol

from dxlens.errors import DeadlineError, DxlensError, ForbiddenError

REQUEST_ID = "x-request-id"
# A merged inner call carries the ids of all its notes, joined by commas.
_USABLE_ID = re.compile(r"[\w.:,-]{1,4096}", re.ASCII)
_LONGEST_PUBLIC_ID = 64


class Caller(Protocol):
    @property
    def name(self) -> str: ...

    def require(self, scope: Any, /) -> None: ...


class HungUpError(DxlensError):
    """The caller closed its connection, so no reply can reach it."""

    kind = "cancelled"


class _Unidentified:
    name = "unidentified"

    def require(self, scope: str, /) -> None:
        raise ForbiddenError(f"This call needs the {scope} scope.")


class Call:
    """What a handler knows of its call, and what the logs say of it afterwards.

    headers: HTTP headers or gRPC metadata, with lowercase names.
    deadline: on the clock of `time.monotonic`.
    documents, failures: for the audit log, the ids of the notes or jobs, and the kind of error
        at each position that failed.
    waits: the call is a long poll or a stream, and takes no work while it is open.
    held_bytes: its share of the budget for large requests.
    """

    principal: Caller = _Unidentified()
    waits = False
    held_bytes = 0
    task: asyncio.Task[Any] | None = None
    interruption: DxlensError | None = None

    def __init__(
        self, name: str, transport: str, headers: Mapping[str, str], seconds: float
    ) -> None:
        self.name = name
        self.transport = transport
        self.headers = headers
        self.id = f"{random.getrandbits(64):016x}"
        self.started = time.monotonic()
        self.deadline = self.started + seconds
        self.documents: list[str] = []
        self.failures: dict[int, str] = {}

    def adopt_id(self, *, merged: bool) -> None:
        """Keep the caller's request id, if it is fit for a log and a header."""
        given = self.headers.get(REQUEST_ID)
        if given and _USABLE_ID.fullmatch(given) and (merged or len(given) <= _LONGEST_PUBLIC_ID):
            self.id = given

    def interrupt(self, error: DxlensError) -> None:
        """Stop the call's work, and end it with this error."""
        if self.task is not None and self.interruption is None:
            self.interruption = error
            self.task.cancel()

    def seconds_left(self) -> float:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise too_late()
        return left


def too_late() -> DeadlineError:
    return DeadlineError("The call's deadline passed before it was answered.")
