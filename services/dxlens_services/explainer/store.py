"""What the job state machine asks of a place to keep records."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from dxlens.errors import OverloadedError, UnavailableError


class StoredJob(NamedTuple):
    """A record, and what a store must know of it.

    revision: new with every write.
    due: when the sweep must next look at it. For a final job, its expiry.
    pending_since: when it was accepted, or None once it is final.
    """

    revision: str
    content: bytes
    due: float
    pending_since: float | None


class Store(Protocol):
    """Any thread may call it. While the store is down, each call raises StoreDownError."""

    def now(self) -> float:
        """The one clock that every process shares, in seconds."""

    def get(self, job_id: str) -> tuple[str, bytes] | None:
        """The revision and the content."""

    def revisions(self, job_ids: Sequence[str]) -> list[str | None]: ...

    def swap(
        self, job_id: str, expected: str | None, entry: StoredJob | None, capacity: int
    ) -> bool:
        """Write `entry`, or delete for None, if the revision is still `expected`. Atomic.

        Adding a job while `capacity` jobs are pending raises OverloadedError.
        """

    def due(self, now: float, limit: int) -> list[str]:
        """The ids whose time has come, earliest first."""

    def pending(self) -> dict[str, float]:
        """The jobs that are not final, each with the time that it was accepted."""

    def why_not_durable(self) -> str | None:
        """Why accepted jobs would be lost, and the remedy. None if they will be kept."""


def queue_full() -> OverloadedError:
    return OverloadedError("The explanation queue is full. Try again shortly.")


class StoreDownError(UnavailableError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"The job store cannot be used ({cause}). Try again shortly.")
        self.cause = cause
