"""The code that compiles a table is part of its cache key, so an upgrade compiles it anew."""

from functools import cache
from pathlib import Path


@cache
def source_of(*folders: str) -> bytes:
    root = Path(__file__).parents[1]
    paths = (path for folder in folders for path in sorted((root / folder).glob("*.py")))
    return b"".join(path.read_bytes() for path in paths)
