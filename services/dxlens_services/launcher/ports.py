"""Takes the ports once, for all of a role's processes. A port that is taken is an error."""

import socket

from dxlens.errors import SetupError
from dxlens_services.runtime.settings import join_address

_BACKLOG = 2048


def listen(host: str, port: int) -> socket.socket:
    """The HTTP socket. It outlives any one process, so a restart refuses no connection."""
    listener = _bind(host, port, "--http-port")
    listener.listen(_BACKLOG)
    return listener


def reserve(host: str, port: int) -> socket.socket:
    """Hold the gRPC port for the children, which share it through SO_REUSEPORT.

    With that option alone, a stale server would share the port too, and take half the calls.
    It is set only after a bind without it has shown the port to be free.
    """
    holder = _bind(host, port, "--grpc-port")
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 0)
    return holder


def _bind(host: str, port: int, flag: str) -> socket.socket:
    bound = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        bound.bind((host, port))
    except OSError as error:
        bound.close()
        raise SetupError(
            f"Cannot listen on {join_address(host, port)}: {error.strerror}. "
            f"Choose another {flag} or --host."
        ) from None
    return bound
