"""The folder of facts that `dxlens terminology build` compiles from ICD's official files."""

import io
import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from dxlens.errors import SetupError
from dxlens.io.bundle import checksum

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
VARIABLE = "DXLENS_TERMINOLOGY"
BUILT_IN = Path(__file__).parent / "compiled"

Arrays = dict[str, NDArray[Any]]
T = TypeVar("T")


class Manifest(msgspec.Struct):
    """`files` maps names to SHA-256."""

    format_version: int
    releases: list[str]
    files: dict[str, str]


@cache
def folder() -> Path:
    """A site's own build if DXLENS_TERMINOLOGY names one. It is fixed for the process."""
    return Path(os.environ.get(VARIABLE) or BUILT_IN).resolve()


@cache
def manifest() -> Manifest:
    try:
        found = msgspec.json.decode(_read(MANIFEST), type=Manifest)
    except (msgspec.MsgspecError, UnicodeDecodeError):
        raise _unusable(f"{MANIFEST} is not a terminology's") from None
    if found.format_version != FORMAT_VERSION:
        raise _unusable(f"it has format {found.format_version}, not {FORMAT_VERSION}")
    return found


def arrays(name: str) -> Arrays:
    content = _read(f"{name}.npz")
    if checksum(content) != manifest().files.get(f"{name}.npz"):
        raise _unusable(f"{name}.npz does not match its checksum")
    return dict(np.load(io.BytesIO(content), allow_pickle=False))


def _read(name: str) -> bytes:
    try:
        return (folder() / name).read_bytes()
    except OSError as error:
        raise _unusable(f"{name} cannot be read ({error.strerror})") from None


def _unusable(cause: str) -> SetupError:
    return SetupError(
        f"The terminology at {folder()} cannot be used: {cause}. {VARIABLE} must name a folder "
        "that `dxlens terminology build` wrote, or be unset."
    )


class Records(Generic[T]):
    """Records sorted by a key, each decoded only when it is asked for."""

    def __init__(self, stored: Arrays, kind: type[T]) -> None:
        self._keys = stored["keys"]
        self._text = stored["text"].data
        self._bounds = np.cumsum(stored["lengths"])
        self._decoder = msgspec.json.Decoder(kind)

    @staticmethod
    def pack(keyed: Sequence[tuple[str, object]]) -> Arrays:
        """`keyed` must be sorted by key."""
        lines = [msgspec.json.encode(record) for _, record in keyed]
        return {
            "keys": np.array([key.encode() for key, _ in keyed], np.bytes_),
            "text": np.frombuffer(b"".join(lines), np.uint8),
            "lengths": np.array([0, *map(len, lines)], np.int32),
        }

    def __getitem__(self, row: int) -> T:
        return self._decoder.decode(self._text[self._bounds[row] : self._bounds[row + 1]])

    def __iter__(self) -> Iterator[T]:
        bounds, text = self._bounds.tolist(), self._text
        return map(self._decoder.decode, map(text.__getitem__, map(slice, bounds, bounds[1:])))

    def get(self, key: str) -> T | None:
        row = position_in(self._keys, key)
        return None if row is None else self[row]

    def starting_with(self, prefix: str) -> list[T]:
        return [self[row] for row in starting_with(self._keys, prefix)]


def position_in(keys: NDArray[np.bytes_], key: str) -> int | None:
    """Where `key` is in a sorted array."""
    wanted = key.encode(errors="replace")
    found = int(keys.searchsorted(wanted[: keys.itemsize]))
    return found if found < len(keys) and keys[found] == wanted else None


def starting_with(keys: NDArray[np.bytes_], prefix: str) -> range:
    """The positions in a sorted array of the keys that start with `prefix`."""
    first = prefix.encode(errors="replace")
    if len(first) > keys.itemsize:
        return range(0)
    last = first.ljust(keys.itemsize, b"\xff")
    return range(keys.searchsorted(first), keys.searchsorted(last, "right"))
