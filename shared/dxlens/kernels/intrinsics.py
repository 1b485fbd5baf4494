"""Single machine instructions that Numba has no name for."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic

# Numba's stubs misstate these.
leading_zeros: Any = numbers.leading_zeros
trailing_zeros: Any = numbers.trailing_zeros


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(data, [arguments[1]])


def _eight(_: Any, array: Any, place: Any) -> Any:
    """The eight bytes from a place on, as one number. NumPy's views cannot start at any byte."""

    def load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return types.int64(array, types.int64), load


def _prefetch(_: Any, array: Any, item: Any) -> Any:
    """Start to bring an item into the processor's cache. Items count across all dimensions."""

    def fetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        # For reading, to be kept close, as data.
        given = [builder.bitcast(address, cgutils.voidptr_t), *map(cgutils.int32_t, (0, 3, 1))]
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in given])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch"), given)
        return context.get_dummy_value()

    return types.void(array, types.int64), fetch


eight: Any = intrinsic(_eight)
prefetch: Any = intrinsic(_prefetch)
