"""A bound on the number of values in a JSON request, checked before any of them is decoded."""

import re
from itertools import islice

import msgspec

from dxlens.errors import TooLargeError

MAX_TOKENS = 1_000_000
_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[,{\[]')


def check_values(body: bytes | msgspec.Raw, limit: int = MAX_TOKENS) -> None:
    """Two bytes of `{}` become hundreds in memory, so the body's size alone is no bound."""
    if len(body) > limit and next(islice(_TOKEN.finditer(body), limit, None), None):
        raise TooLargeError("The request has too many JSON values.")
