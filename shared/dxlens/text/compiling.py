"""How the kernels are compiled."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.cpython.unsafe import numbers
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
# A row of a structured array. In a kernel, its fields are attributes.
Record = Any

# Numba's stubs leave out these options, and misstate this intrinsic.
njit: Any = numba.njit
trailing_zeros: Any = numbers.trailing_zeros

# Called from kernels only. No wrapper for Python halves the time to compile.
step = njit(no_cpython_wrapper=True, no_cfunc_wrapper=True)
# A step that allocates nothing, and so need not count references to its arrays on each call.
helper = njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)
# A helper that returns part of an array, which only its caller may do without counting references.
view = njit(inline="always")

# The packages whose code can end up in a kernel.
_READING = ("text", "wording", "assertions", "features")
_ANSWERING = ("text", "features", "pdd", "rules", "answers")


@cache
def _digest(packages: tuple[str, ...]) -> bytes:
    root = Path(__file__).parents[1]
    paths = (path for package in packages for path in sorted((root / package).glob("*.py")))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).digest()


def kernel(function: Callable[..., Any]) -> Any:
    """Called from Python, and cached. It releases the GIL, so threads read notes side by side."""
    compiled = njit(cache=True, nogil=True)(function)
    # Numba watches only the kernel's own file, and would keep the old code of a changed helper.
    index = compiled._cache._cache_file
    reads = function.__module__.split(".")[1] in _READING
    index._source_stamp = index._source_stamp, _digest(_READING if reads else _ANSWERING)
    return compiled
