"""The version of the terminology that this process uses."""

from functools import cache

import msgspec

from dxlens.io.cache import digest
from dxlens.terminology import official
from dxlens.terminology.tables import BUILT_IN


@cache
def terminology_version() -> str:
    """The newest release, and a hash of the official facts and every built-in table."""
    manifest = official.manifest()
    tables = [path.read_bytes() for path in sorted(BUILT_IN.rglob("*.tsv"))]
    return f"{manifest.releases[-1]}.{digest([msgspec.json.encode(manifest), *tables])[:8]}"
