"""The files of the review page, by their path under `static`."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from dxlens import samples

STATIC = Path(__file__).parent / "static"
# Not `mimetypes`: it trusts the host's tables, and a browser refuses a module of the wrong type.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


class Asset(NamedTuple):
    content: bytes
    media_type: str


def load_assets() -> dict[str, Asset]:
    assets = {
        path.relative_to(STATIC).as_posix(): Asset(path.read_bytes(), _MEDIA_TYPES[path.suffix])
        for path in STATIC.rglob("*")
        if path.suffix in _MEDIA_TYPES
    }
    notes = [
        {"title": path.stem.replace("_", " ").capitalize(), "text": _unwrapped(path)}
        for path in sorted(Path(samples.__file__).parent.glob("*.txt"), reverse=True)
    ]
    return {**assets, "samples.json": Asset(json.dumps(notes).encode(), "application/json")}


def _unwrapped(sample: Path) -> str:
    """The samples are wrapped for a terminal, which a narrower panel would make ragged."""
    return re.sub(r"\n(?=[a-z])", " ", sample.read_text("utf-8"))
