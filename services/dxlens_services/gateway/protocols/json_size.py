"""A bound for the JSON of other standards, whose lists have no length that we could check."""

import re
from itertools import islice

from dxlens.errors import TooLargeError

MAX_TOKENS = 1_000_000
_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[,{\[]')


def check_values(body: bytes) -> None:
    """Two bytes of `{}` become hundreds in memory, so the body's size alone is no bound."""
    if len(body) > MAX_TOKENS and next(islice(_TOKEN.finditer(body), MAX_TOKENS, None), None):
        raise TooLargeError("The request has too many JSON values.")
