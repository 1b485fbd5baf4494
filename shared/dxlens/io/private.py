"""Files that quote notes. Only their owner can read them, and none replaces an input."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from dxlens.errors import InvalidInputError

OWNER_ONLY = 0o600


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    """Write beside `path`, and move the file there only once it is whole."""
    if path.exists() and not path.is_file():
        with path.open("wb") as pipe:
            yield pipe
        return
    target = path.resolve()
    try:
        descriptor, scratch = tempfile.mkstemp(".partial", ".dxlens-", target.parent)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        with os.fdopen(descriptor, "wb") as stream:
            yield stream
        Path(scratch).replace(target)
    finally:
        Path(scratch).unlink(missing_ok=True)


def open_private(name: str, flags: int) -> int:
    """An `opener` for `open`. A file that exists already is made private too."""
    descriptor = os.open(name, flags, OWNER_ONLY)
    if os.fstat(descriptor).st_uid == os.geteuid():
        os.fchmod(descriptor, OWNER_ONLY)
    return descriptor


def check_not_input(output: Path, inputs: Iterable[Path]) -> None:
    """Links and other spellings of a path count as the same file."""
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InvalidInputError(f"{output} is an input, and would be overwritten. Name a new file.")
