"""The finished steps of a study, kept on disk so that an interrupted run resumes."""

import io
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

T = TypeVar("T")


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir(exist_ok=True)

    def run(self, name: str, kind: type[T], compute: Callable[[], T]) -> T:
        """The stored result, or else the computed one. `kind` may hold NumPy arrays."""
        path = self._folder / f"{name}.msgpack"
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return msgspec.msgpack.decode(path.read_bytes(), type=kind, dec_hook=_to_array)
        result = compute()
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_bytes(msgspec.msgpack.encode(result, enc_hook=_from_array))
        draft.replace(path)
        return result


def _from_array(array: np.ndarray) -> bytes:
    content = io.BytesIO()
    np.save(content, array, allow_pickle=False)
    return content.getvalue()


def _to_array(_: type, content: Any) -> np.ndarray:
    return np.load(io.BytesIO(content), allow_pickle=False)
