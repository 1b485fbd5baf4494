"""Arrays that take a while to compute, kept in the user's cache folder under a hash of their input.

The cache only saves time: one that is missing, damaged or read-only changes no result.
"""

import hashlib
import os
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]

_KEPT_OF_A_KIND = 24


def digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def cached_arrays(kind: str, inputs: Iterable[bytes], compute: Callable[[], Arrays]) -> Arrays:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    folder = Path(os.environ.get("DXLENS_CACHE") or Path(home, "dxlens"))
    path = folder / f"{kind}-{digest(inputs)[:32]}.npz"
    # The archive's own checksums show damage.
    damage = (OSError, ValueError, EOFError, NotImplementedError, RuntimeError, zipfile.BadZipFile)
    with suppress(*damage), path.open("rb") as file:
        stored = dict(np.load(file, allow_pickle=False))
        if stored.pop("names", np.array([])).tolist() == list(stored) != []:
            return stored
    arrays = compute()
    with suppress(OSError):
        _store(path, arrays)
        older = sorted(folder.glob(f"{kind}-*.npz"), key=lambda each: each.stat().st_mtime)
        for stale in older[:-_KEPT_OF_A_KIND]:
            stale.unlink()
    return arrays


def _store(path: Path, arrays: Arrays) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        whole = Path(scratch, path.name)
        np.savez(whole, allow_pickle=False, names=np.array(list(arrays)), **arrays)
        whole.replace(path)
