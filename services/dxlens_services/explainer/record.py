"""A job as it is stored. It holds feature ids and offsets, and never the note's text."""

import hashlib
import secrets
from contextlib import suppress
from typing import Self

import msgspec

from dxlens.api.explanations import FINAL_STATES, Explanation
from dxlens.errors import UnavailableError
from dxlens.explain.task import Task
from dxlens_services.explainer.store import StoredJob

FORMAT_VERSION = 1


class ForeignRecordError(UnavailableError):
    """This process cannot read the record. During a roll-out, another replica may."""


class _Header(msgspec.Struct):
    format_version: int


class JobRecord(msgspec.Struct):
    """`answer` is what the owner sees. The task is dropped once the job is final.

    owner: a digest of the caller's name.
    due: queued, when to enqueue again; running, when the lease lapses; final, when it expires.
    lease: known only to the worker that runs the job now.
    """

    answer: Explanation
    task: Task | None
    owner: str
    fingerprint: str
    accepted: float
    due: float
    ttl: float
    tries: int = 0
    lease: str = ""
    format_version: int = FORMAT_VERSION

    @property
    def is_final(self) -> bool:
        return self.answer.state in FINAL_STATES

    @classmethod
    def decode(cls, content: bytes) -> Self:
        with suppress(msgspec.DecodeError):
            if msgspec.msgpack.decode(content, type=_Header).format_version == FORMAT_VERSION:
                return msgspec.msgpack.decode(content, type=cls)
        raise ForeignRecordError(
            f"The job is not stored in this release's format, {FORMAT_VERSION}."
        )

    def to_stored(self) -> StoredJob:
        pending_since = None if self.is_final else self.accepted
        return StoredJob(
            secrets.token_hex(8), msgspec.msgpack.encode(self), self.due, pending_since
        )


def digest(*parts: str) -> str:
    """Names and keys come from callers and may hold anything, so only their digests are kept."""
    return hashlib.sha256(msgspec.msgpack.encode(parts)).hexdigest()[:32]
