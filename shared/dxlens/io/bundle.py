"""The bundle: a folder of checksummed files whose content hash is the model version."""

import hashlib
import io
import shutil
import tempfile
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from dxlens.errors import BundleError, InvalidInputError

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
CARD = "model_card.md"
DEMO = Path(__file__).parents[1] / "demo"

T = TypeVar("T")


class _Header(msgspec.Struct):
    format_version: int


class Manifest(_Header):
    """`files` and `optional_files` map names to SHA-256. Serving needs only `files`."""

    model_version: str
    demo: bool
    settings: dict[str, Any]
    metrics: dict[str, float]
    files: dict[str, str]
    optional_files: dict[str, str]

    def content_hash(self) -> str:
        unnamed = msgspec.structs.replace(self, model_version="")
        return checksum(msgspec.json.encode(unnamed, order="sorted"))[:12]


class Bundle:
    """A verified bundle, held in memory so that a roll-out cannot change it under a service."""

    def __init__(self, path: str | Path | None = None) -> None:
        names_demo = str(path) == "demo" and not Path("demo", MANIFEST).is_file()
        self.path = DEMO if path is None or names_demo else Path(path)
        self.manifest = self._read_manifest()
        self.version = self.manifest.model_version
        self.demo = self.manifest.demo
        self._contents = {
            name: self._checked(name, self._read_file(name), expected)
            for name, expected in self.manifest.files.items()
        }
        # Serving does without these, so one may be absent or locked, and is checked when used.
        for name in self.manifest.optional_files:
            with suppress(BundleError):
                self._contents[name] = self._read_file(name)

    def __contains__(self, name: str) -> bool:
        return name in self._contents

    def read(self, name: str) -> bytes:
        if name not in self._contents:
            raise self._damaged(f"it has no {name}")
        if name in self.manifest.optional_files:
            return self._checked(name, self._contents[name], self.manifest.optional_files[name])
        return self._contents[name]

    def json(self, name: str, kind: type[T]) -> T:
        return self._decode(name, self.read(name), kind)

    def arrays(self, name: str, *only: str) -> dict[str, NDArray[Any]]:
        stored = np.load(io.BytesIO(self.read(name)), allow_pickle=False)
        return {key: stored[key] for key in only or stored}

    def _read_manifest(self) -> Manifest:
        if not (self.path / MANIFEST).is_file():
            raise BundleError(
                f"There is no bundle at {self.path}: a bundle is a folder with a {MANIFEST}, "
                "as `dxlens train --out` writes it."
            )
        content = self._read_file(MANIFEST)
        found = self._decode(MANIFEST, content, _Header).format_version
        if not 1 <= found <= FORMAT_VERSION:
            raise BundleError(
                f"The bundle at {self.path} has format {found}, and this release reads formats "
                f"1 to {FORMAT_VERSION}. Upgrade dxlens."
            )
        manifest = self._decode(MANIFEST, content, Manifest)
        if manifest.content_hash() != manifest.model_version:
            raise self._damaged(f"{MANIFEST} does not match its model version")
        return manifest

    def _checked(self, name: str, content: bytes, expected: str) -> bytes:
        if checksum(content) != expected:
            raise self._damaged(f"{name} does not match its checksum")
        return content

    def _read_file(self, name: str) -> bytes:
        try:
            return (self.path / name).read_bytes()
        except OSError as error:
            raise self._damaged(f"{name} cannot be read ({error.strerror})") from None

    def _decode(self, name: str, content: bytes, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(content, type=kind)
        except (msgspec.MsgspecError, UnicodeDecodeError) as error:
            raise self._damaged(f"{name} is not valid ({error})") from None

    def _damaged(self, cause: str) -> BundleError:
        return BundleError(f"The bundle at {self.path} is damaged: {cause}. Copy it again.")


class BundleWriter:
    """Collects a bundle's files in a staging folder. Get one from `write_bundle`."""

    def __init__(self, staging: Path) -> None:
        self._staging = staging
        self.manifest = Manifest(FORMAT_VERSION, "", False, {}, {}, {}, {})

    def add(self, name: str, content: bytes, *, optional: bool = False) -> None:
        (self._staging / name).write_bytes(content)
        listed = self.manifest.optional_files if optional else self.manifest.files
        listed[name] = checksum(content)

    def add_json(self, name: str, value: object, *, optional: bool = False) -> None:
        self.add(name, msgspec.json.encode(value), optional=optional)

    def add_arrays(self, name: str, arrays: Mapping[str, Any], *, optional: bool = False) -> None:
        content = io.BytesIO()
        np.savez_compressed(content, allow_pickle=False, **arrays)
        self.add(name, content.getvalue(), optional=optional)

    def copy(self, bundle: Bundle, *, but: Container[str] = ()) -> None:
        """Start from another bundle's files, settings and metrics."""
        manifest = bundle.manifest
        for name in manifest.files | manifest.optional_files:
            if name in bundle and name not in but:
                self.add(name, bundle.read(name), optional=name in manifest.optional_files)
        self.manifest.demo = manifest.demo
        self.manifest.metrics, self.manifest.settings = (
            dict(manifest.metrics),
            dict(manifest.settings),
        )

    def seal(self) -> None:
        self.manifest.model_version = self.manifest.content_hash()
        content = msgspec.json.format(msgspec.json.encode(self.manifest, order="deterministic"))
        (self._staging / MANIFEST).write_bytes(content + b"\n")


def check_destination(path: Path) -> None:
    """Refuse a destination where writing a bundle would destroy anything but a bundle."""
    if not path.exists():
        return
    own: set[str] = set()
    if (path / MANIFEST).is_file():
        manifest = Bundle(path).manifest
        own = {MANIFEST, *manifest.files, *manifest.optional_files}
    if not path.is_dir() or any(entry.name not in own for entry in path.iterdir()):
        raise InvalidInputError(
            f"{path} holds something that is not part of a bundle. Name a new or empty folder."
        )


@contextmanager
def write_bundle(path: Path) -> Iterator[BundleWriter]:
    """Write a bundle beside `path`, and move it there only once it is whole."""
    path = path.resolve()
    check_destination(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{path.name}-", dir=path.parent))
    staging, previous = scratch / "new", scratch / "previous"
    staging.mkdir()
    try:
        writer = BundleWriter(staging)
        yield writer
        writer.seal()
        if path.exists():
            path.rename(previous)
        staging.rename(path)
    finally:
        if previous.exists() and not path.exists():
            previous.rename(path)
        shutil.rmtree(scratch)


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
