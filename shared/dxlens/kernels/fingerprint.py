"""A hash of all that goes into a kernel: its code, its helpers' code, and the constants they read.

It follows the names that the code uses, so a helper can live in any module, and an edit to a
comment or to a function that no kernel calls changes nothing.
"""

import hashlib
import inspect
from collections.abc import Iterator
from enum import EnumMeta
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

# Numba brings its own code for these, and its cache knows its own version.
_COMPILER = ("numpy", "numba", "llvmlite")


def fingerprint(function: Any) -> str:
    return hashlib.sha256(b"\0".join(_describe(function, set()))).hexdigest()[:16]


def _describe(value: Any, seen: set[FunctionType]) -> Iterator[bytes]:
    value = inspect.unwrap(value) if callable(value) else value
    if isinstance(value, FunctionType):
        if value not in seen:
            seen.add(value)
            closure = tuple(cell.cell_contents for cell in value.__closure__ or ())
            yield from _describe((value.__defaults__, closure, *vars(value).values()), seen)
            yield from _describe_code(value.__code__, value.__globals__, seen)
    elif isinstance(value, tuple):
        for item in value:
            yield from _describe(item, seen)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}".encode() + value.tobytes()
    elif isinstance(value, EnumMeta):
        yield repr(list(value)).encode()
    elif isinstance(value, type):
        yield f"{value.__module__}.{value.__name__}{getattr(value, '_fields', '')}".encode()
    elif isinstance(value, int | float | str | bytes | np.generic | np.dtype):
        yield repr(value).encode()


def _describe_code(
    code: CodeType, names: dict[str, Any], seen: set[FunctionType]
) -> Iterator[bytes]:
    yield code.co_code + repr(code.co_names).encode()
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _describe_code(constant, names, seen)
        else:
            yield repr(constant).encode()
    for value in _globals_read(code, names):
        yield from _describe(value, seen)


def _globals_read(code: CodeType, names: dict[str, Any]) -> Iterator[Any]:
    """The value of each global that the code names, and of each `module.name`."""
    scopes = [names]
    for scope in scopes:
        for value in (scope[name] for name in code.co_names if name in scope):
            if not isinstance(value, ModuleType):
                yield value
            elif not value.__name__.startswith(_COMPILER) and vars(value) not in scopes:
                scopes.append(vars(value))
