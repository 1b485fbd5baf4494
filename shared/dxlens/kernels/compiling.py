"""How the kernels are compiled."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.runtime import rtsys
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
# A row of a structured array. In a kernel, its fields are attributes.
Record = Any

# Numba's stubs leave out these options.
njit: Any = numba.njit

# Called from kernels only. No wrapper for Python halves the time to compile.
step = njit(no_cpython_wrapper=True, no_cfunc_wrapper=True)
# A step that allocates nothing, and so need not count references to its arrays on each call.
helper = njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)
# A helper that returns part of an array, which only its caller may do without counting references.
view = njit(inline="always")

# The packages whose code can end up in a kernel.
_READING = ("kernels", "nlp")
_EVERY = (*_READING, "models", "coding")


@cache
def _digest(packages: tuple[str, ...]) -> str:
    root = Path(__file__).parents[1]
    paths = (path for package in packages for path in sorted((root / package).rglob("*.py")))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


def kernel(function: Callable[..., Any]) -> Any:
    """Called from Python, and cached. It releases the GIL, so threads read notes side by side."""
    # Numba watches only the kernel's own file, and would keep the old code of a changed helper.
    # It names its cache after the function.
    reads = function.__module__.split(".")[1] in _READING
    function.__qualname__ += "_" + _digest(_READING if reads else _EVERY)
    compiled = njit(cache=True, nogil=True)(function)

    def load(signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler, and SciPy, which cached code does not need.
        rtsys.initialize(context)
        return compiled._cache._load_overload(signature, context)

    compiled._cache.load_overload = load
    return compiled
