"""How the text kernels are compiled."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.cpython.unsafe import numbers
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]

# Numba's stubs leave out these options, and misstate this intrinsic.
njit: Any = numba.njit
trailing_zeros: Any = numbers.trailing_zeros

# Called from kernels only. No wrapper for Python halves the time to compile.
step = njit(no_cpython_wrapper=True, no_cfunc_wrapper=True)
# A step that allocates nothing, and so need not count references to its arrays on each call.
helper = njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)

_SOURCES = hashlib.sha256(
    b"".join(
        path.read_bytes()
        for package in ("text", "wording", "assertions", "features")
        for path in sorted((Path(__file__).parents[1] / package).glob("*.py"))
    )
).digest()


def kernel(function: Callable[..., Any]) -> Any:
    """Called from Python, and cached. It releases the GIL, so threads read notes side by side."""
    compiled = njit(cache=True, nogil=True)(function)
    # Numba watches only the kernel's own file, and would keep the old code of a changed helper.
    index = compiled._cache._cache_file
    index._source_stamp = index._source_stamp, _SOURCES
    return compiled
