"""The one table from failures to HTTP statuses, gRPC statuses and exit codes."""

from typing import NamedTuple

from dxlens import errors


class Status(NamedTuple):
    http: int
    grpc: str
    exit_code: int


STATUSES: dict[type[errors.DxlensError], Status] = {
    errors.InvalidInputError: Status(400, "INVALID_ARGUMENT", 2),
    errors.UnauthenticatedError: Status(401, "UNAUTHENTICATED", 1),
    errors.ForbiddenError: Status(403, "PERMISSION_DENIED", 1),
    errors.NotFoundError: Status(404, "NOT_FOUND", 2),
    errors.ConflictError: Status(409, "ALREADY_EXISTS", 2),
    errors.PreconditionError: Status(412, "FAILED_PRECONDITION", 2),
    errors.TooLargeError: Status(413, "RESOURCE_EXHAUSTED", 2),
    errors.UnsupportedMediaError: Status(415, "INVALID_ARGUMENT", 2),
    errors.OverloadedError: Status(429, "RESOURCE_EXHAUSTED", 1),
    errors.DxlensError: Status(500, "INTERNAL", 1),
    errors.BundleError: Status(500, "INTERNAL", 3),
    errors.SetupError: Status(500, "INTERNAL", 3),
    errors.UnavailableError: Status(503, "UNAVAILABLE", 1),
    errors.DeadlineError: Status(504, "DEADLINE_EXCEEDED", 1),
}

# The exit code of a run over many notes that reached the end, but could not code them all.
SOME_NOTES_FAILED = 4

_BY_KIND = {error.kind: error for error in STATUSES}


def status_of(error: errors.DxlensError) -> Status:
    return STATUSES[_BY_KIND[error.kind]]


def error_of(kind: str, message: str) -> errors.DxlensError:
    """Rebuild an error that crossed a process boundary."""
    return _BY_KIND.get(kind, errors.DxlensError)(message)
