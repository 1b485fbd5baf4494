"""Every failure that a caller can see. Messages name the cause and never quote a note."""


class DxlensError(Exception):
    """A failure whose message is safe to show and to log."""

    kind = "internal"
    retryable = False


class InvalidInputError(DxlensError):
    kind = "invalid_input"


class UnsupportedMediaError(DxlensError):
    kind = "unsupported_media"


class TooLargeError(DxlensError):
    kind = "too_large"


class NotFoundError(DxlensError):
    kind = "not_found"


class ConflictError(DxlensError):
    kind = "conflict"


class PreconditionError(DxlensError):
    kind = "precondition_failed"


class UnauthenticatedError(DxlensError):
    kind = "unauthenticated"


class ForbiddenError(DxlensError):
    kind = "forbidden"


class OverloadedError(DxlensError):
    kind = "overloaded"
    retryable = True


class UnavailableError(DxlensError):
    kind = "unavailable"
    retryable = True


class DeadlineError(DxlensError):
    kind = "deadline_exceeded"
    retryable = True


class BundleError(DxlensError):
    """A bundle is missing, damaged or of a format that this release cannot read."""

    kind = "bad_bundle"


class SetupError(DxlensError):
    """The machine or the settings are not ready: a taken port, a missing extra."""

    kind = "setup"
