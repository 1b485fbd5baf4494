"""How the text kernels are compiled.

Numba's cache watches only the file of the kernel that Python calls. After changing a helper in
another file, touch that file too.
"""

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

# Called from Python. It releases the GIL, so threads can read notes side by side.
kernel = njit(cache=True, nogil=True)
# Called from kernels only. No wrapper for Python halves the time to compile.
step = njit(no_cpython_wrapper=True, no_cfunc_wrapper=True)
# A step that allocates nothing, and so need not count references to its arrays on each call.
helper = njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)
