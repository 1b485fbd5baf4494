"""Explainable clinical coding: ranked ICD codes for a note, each with its evidence."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dxlens.api.notes import Note
    from dxlens.client import AsyncClient, Client
    from dxlens.coder import Coder, load
    from dxlens.errors import DxlensError

__all__ = ["AsyncClient", "Client", "Coder", "DxlensError", "Note", "load"]

# Imported on first use, so that the client loads no model code and `--help` loads neither.
_HOMES = {
    "AsyncClient": "dxlens.client",
    "Client": "dxlens.client",
    "Coder": "dxlens.coder",
    "DxlensError": "dxlens.errors",
    "Note": "dxlens.api.notes",
    "load": "dxlens.coder",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dxlens' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
