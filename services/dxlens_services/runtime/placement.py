"""What a process is to serve, and where. The launcher decides, or else the environment."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, Protocol, Self, TypeVar

from dxlens.errors import DxlensError
from dxlens.io.bundle import Bundle
from dxlens_services.runtime.settings import Settings, from_environment, pick, settings_options


class _Part(Protocol):
    @classmethod
    def load(cls, bundle: Bundle) -> Self: ...


P = TypeVar("P", bound=_Part)


class Family(NamedTuple):
    """The processes of one role, of which this is number `position`.

    sockets: where each takes work from the others.
    placed: in shared memory, a row for each process, of the work that each has waiting for it.
    """

    position: int
    sockets: Sequence[str]
    placed: Any


@dataclass
class Placement:
    """options: every option of `dxlens serve`, or None outside the launcher.

    grpc_address: a socket file to listen on in place of the port.
    report: tells the launcher that the service is ready (None), or why it cannot start.
    """

    settings: Settings
    bundle: Bundle
    options: Mapping[str, Any] | None = None
    grpc_address: str | None = None
    family: Family = field(default_factory=lambda: Family(0, [], [0]))
    report: Callable[[DxlensError | None], None] = lambda error: None


_placement: Placement | None = None


def place(placement: Placement) -> None:
    global _placement
    _placement = placement


def current_placement() -> Placement:
    if _placement is None:
        settings = pick(Settings, from_environment(settings_options))
        place(Placement(settings, Bundle(settings.bundle_path)))
        return current_placement()
    return _placement


def part(kind: type[P]) -> P:
    """A part of the model. What the launcher loads before it forks, its children share."""
    return _load(kind, current_placement().bundle)


@cache
def _load(kind: Any, bundle: Bundle) -> Any:
    return kind.load(bundle)
