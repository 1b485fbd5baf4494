"""Single machine instructions that Numba has no name for."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from dxlens.kernels.compiling import Bytes, helper


def _load(_: Any, address: Any) -> Any:
    def load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(builder.inttoptr(arguments[0], ir.IntType(64).as_pointer()), align=1)

    return types.int64(types.int64), load


def _trailing_zeros(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""

    def count(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.Constant(ir.IntType(1), 0))

    return bits(bits), count


_load_from: Any = intrinsic(_load)
trailing_zeros: Any = intrinsic(_trailing_zeros)


@helper
def eight_bytes(array: Bytes, first: int) -> int:
    """`array[first : first + 8]` as one number. NumPy's views cannot start at any byte."""
    return _load_from(np.int64(array.ctypes.data) + first)
