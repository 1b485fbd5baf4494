"""What a process is to serve, and where. The launcher decides, or else the environment."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol, Self, TypeVar

from dxlens.errors import DxlensError
from dxlens.io.bundle import Bundle
from dxlens_services.runtime.settings import Settings, from_environment, pick, settings_options


class _Component(Protocol):
    @classmethod
    def load(cls, bundle: Bundle) -> Self: ...


P = TypeVar("P", bound=_Component)


@dataclass
class Placement:
    """options: every option of `dxlens serve`, or None outside the launcher.

    grpc_address: a socket file to listen on in place of the port.
    pool_socket, other_pool_sockets: where this process, and the others of its role, take batches
        from each other.
    urgent: it replaces the last running process of its role, so callers are waiting for it.
    report: tells the launcher that the service is ready (None), or why it cannot start.
    """

    settings: Settings
    bundle: Bundle
    options: Mapping[str, Any] | None = None
    grpc_address: str | None = None
    pool_socket: str | None = None
    other_pool_sockets: Sequence[str] = ()
    urgent: bool = False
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


def component(kind: type[P]) -> P:
    """Loaded from the bundle once. What the launcher loads before it forks, its children share."""
    return _load(kind, current_placement().bundle)


@cache
def _load(kind: Any, bundle: Bundle) -> Any:
    return kind.load(bundle)
