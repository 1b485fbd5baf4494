"""Ports for the tests' servers, safe when several test processes run at once."""

import contextlib
import random
import socket

# Below the range from which the system gives ports to outgoing connections.
_PORTS = range(12_000, 32_000)
_claims = []


def free_port():
    """A TCP port. Holding the UDP port of that number keeps other test processes off it."""
    while True:
        port = random.SystemRandom().choice(_PORTS)
        claim = socket.socket(type=socket.SOCK_DGRAM)
        with contextlib.suppress(OSError):
            claim.bind(("127.0.0.1", port))
            socket.create_server(("127.0.0.1", port)).close()
            _claims.append(claim)
            return port
        claim.close()
