"""The decorators that compile a function with Numba, and the cache of what they compile."""

import gc
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import event
from numba.extending import overload, register_jitable
from numpy.typing import NDArray

from dxlens.kernels.fingerprint import fingerprint

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
# A structured array, and one row of it. In compiled code, a row's fields are attributes.
Rows = NDArray[np.void]
Record = Any
# Widens a narrow field, so that the helpers that get it are compiled for one type only.
as_int: Any = np.int64

Function = TypeVar("Function", bound=Callable[..., Any])

# A wrapper for callers in C would add a tenth to the time of compiling.
_NO_C_CALLERS: Any = {"no_cfunc_wrapper": True}
_first_call = threading.RLock()


def helper(function: Function) -> Function:
    """For a function that kernels call. It is compiled into each of them, and makes no array."""
    return register_jitable(_nrt=False, **_NO_C_CALLERS)(function)


def compiled_as(version: Callable[..., Any]) -> Callable[[Function], Function]:
    """For a helper that Python calls too, but that needs another version in kernels."""

    def register(function: Function) -> Function:
        overload(function, jit_options=_NO_C_CALLERS, strict=False)(lambda *types: version)
        vars(function)["compiled_version"] = version  # Where `fingerprint` finds it.
        return function

    return register


def kernel(function: Function) -> Function:
    """For a function that Python calls. It releases the GIL, so threads read notes side by side.

    It is compiled on its first call, or loaded from the cache. A kernel cannot call a kernel.
    """
    return _compiled_on_first_call(function, nogil=True, **_NO_C_CALLERS)


def brief_kernel(function: Function) -> Function:
    """For a kernel that takes microseconds. It keeps the GIL, which is slow to win back."""
    return _compiled_on_first_call(function, nogil=False, **_NO_C_CALLERS)


def _compiled_on_first_call(function: Function, **options: bool) -> Function:
    compiled = None

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        if compiled is None:
            with _first_call:
                if compiled is None:
                    compiled, result = _compile_and_call(function, arguments, options)
                    return result
        return compiled(*arguments)

    return call  # type: ignore[return-value]


def _compile_and_call(
    function: Any, arguments: tuple[Any, ...], options: dict[str, Any]
) -> tuple[Any, Any]:
    # Numba watches only the kernel's own file, and would keep the old code of an edited helper.
    # But it names a cache file after the function.
    function.__qualname__ = f"{function.__name__}_{fingerprint(function)}"
    with _without_garbage_collection(), event.install_listener("numba:compile", _Notice()):
        try:
            compiled = numba.njit(cache=True, **options)(function)
            try:
                return compiled, compiled(*arguments)
            except (EOFError, pickle.UnpicklingError):
                compiled.recompile()  # This empties the damaged cache.
                return compiled, compiled(*arguments)
        except (RuntimeError, OSError):  # No folder can hold a cache, or the disk is full.
            compiled = numba.njit(**options)(function)
            return compiled, compiled(*arguments)


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Numba makes millions of small objects, and Python would search them all again and again."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


class _Notice(event.Listener):
    """Numba tells its listeners when it compiles, and not when it loads from the cache."""

    def on_start(self, event: Any) -> None:
        _say_once()

    def on_end(self, event: Any) -> None:
        pass


@cache
def _say_once() -> None:
    print("dxlens is compiling for this machine, which can take 15 seconds.", file=sys.stderr)
