"""The metrics of every service. No label takes its value from a caller."""

from functools import cache

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)

CALLS = Counter("dxlens_calls", "Finished calls.", ["service", "transport", "call", "outcome"])
CALL_SECONDS = Histogram(
    "dxlens_call_seconds", "Time to answer.", ["service", "transport", "call"], buckets=_SECONDS
)
OPEN_CALLS = Gauge(
    "dxlens_open_calls", "Calls in progress.", ["service"], multiprocess_mode="livesum"
)
_BATCH_NOTES = Histogram(
    "dxlens_batch_notes",
    "Notes that were scored together.",
    ["service"],
    buckets=(1, 2, 4, 8, 16, 32, 64),
)
MODEL_INFO = Gauge(
    "dxlens_model_info",
    "Processes that serve a model.",
    ["service", "model_version", "demo"],
    multiprocess_mode="livesum",
)
PEER_RETRIES = Counter("dxlens_peer_retries", "Inner calls that were sent again.", ["peer"])
RESTARTS = Counter("dxlens_restarts", "Processes that died and were replaced.", ["service"])


@cache
def series_of_call(
    service: str, transport: str, call: str, outcome: str
) -> tuple[Counter, Histogram]:
    """Looking labels up costs more than counting, so it is done once."""
    return (
        CALLS.labels(service, transport, call, outcome),
        CALL_SECONDS.labels(service, transport, call),
    )


@cache
def batch_notes(service: str) -> Histogram:
    return _BATCH_NOTES.labels(service)
