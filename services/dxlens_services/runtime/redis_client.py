"""Reads a Redis URL, once for the job store, the job queue and the record of used tokens."""

import ssl
from typing import Any

import redis
from redis import exceptions
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.retry import Retry

from dxlens.errors import SetupError

TIMEOUT_SECONDS = 1.0

_CLUSTER = "it is a Redis Cluster, and dxlens needs a single Redis"
_ACL = "its ACL must allow the keys ~dxlens:* and the commands +@all -@dangerous +info"
_FAULTS_BY_TYPE: dict[type[Exception], str] = {
    exceptions.AuthenticationError: "it does not accept the URL's user or password",
    exceptions.NoPermissionError: _ACL,
    exceptions.ReadOnlyError: "it is a read-only replica",
    exceptions.ClusterDownError: _CLUSTER,
    exceptions.ClusterCrossSlotError: _CLUSTER,
    exceptions.AskError: _CLUSTER,
}
_FAULTS_BY_WORDS = {
    "cluster mode": _CLUSTER,
    "user executing the script": _ACL,
    "ACL failure": _ACL,
    "DB index": "it has no database with the URL's number",
}


def connect(url: str) -> redis.Redis:
    """It connects on first use, and fails at once where a retry would keep a caller waiting."""
    timeouts = {"socket_timeout": TIMEOUT_SECONDS, "socket_connect_timeout": TIMEOUT_SECONDS}
    fixed = {"retry": Retry(NoBackoff(), 0), "decode_responses": False}
    try:
        options: dict[str, Any] = timeouts | parse_url(url) | fixed
        pool = redis.ConnectionPool(**options)
        pool.make_connection()
    except (ValueError, TypeError, redis.RedisError):
        # The URL may hold a password, so neither it nor the library's message is shown.
        raise SetupError(
            "The Redis URL is not valid. Write it as redis://:PASSWORD@HOST:PORT/0, as "
            "rediss://:PASSWORD@HOST:PORT/0?ssl_ca_certs=FILE for TLS, or as unix:///PATH?db=0."
        ) from None
    return redis.Redis.from_pool(pool)


def setup_fault(error: redis.RedisError) -> str | None:
    """Why this Redis cannot work as it is set up. None if the failure may pass by itself.

    Redis's own message can repeat a command's arguments, so it is never passed on.
    """
    if isinstance(error.__context__, ssl.SSLCertVerificationError):
        return "its certificate is not trusted for this host name"
    for kind, fault in _FAULTS_BY_TYPE.items():
        if isinstance(error, kind):
            return fault
    return next((fault for words, fault in _FAULTS_BY_WORDS.items() if words in str(error)), None)
