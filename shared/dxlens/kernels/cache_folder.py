"""A place for compiled kernels when the install and the home folder are both read-only."""

import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path


def provide_cache_folder() -> None:
    """Point Numba at a private temporary folder if it can write to none of its usual ones."""
    if os.environ.get("NUMBA_CACHE_DIR") or _is_writable(Path(__file__).with_name("__pycache__")):
        return
    with suppress(RuntimeError):  # The user may have no home.
        if _is_writable(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "numba")):
            return
    with suppress(OSError):
        folder = Path(tempfile.gettempdir(), f"dxlens-kernels-{os.getuid()}")
        folder.mkdir(0o700, exist_ok=True)
        # A cache holds machine code, so nobody else may have been able to write to it.
        status = folder.lstat()
        if status.st_uid == os.getuid() and status.st_mode == stat.S_IFDIR | 0o700:
            os.environ["NUMBA_CACHE_DIR"] = str(folder)


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK)
