"""A coder in the state in which a server takes its first call."""

from pathlib import Path

import dxlens
from dxlens.coding.practice import practice_notes
from dxlens_services.runtime.settings import Settings


def warmed_coder(model: str | Path = "demo") -> dxlens.Coder:
    """One that has coded the practice notes, as a server has before it is ready."""
    coder = dxlens.load(model)
    composer = coder.composer
    coder.predict_batch([*practice_notes(composer.code_set, composer.labels, Settings().warm_up)])
    return coder
