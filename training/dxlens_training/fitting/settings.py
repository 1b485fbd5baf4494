"""What a user chooses about a training run."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class TrainingSettings:
    """The same corpus and settings give the same bundle.

    top: the corpus was cut to its commonest labels.
    refit: once the test split is scored, train again on every note.
    demo: mark the bundle, and so every answer, as a demonstration.
    """

    preset: Literal["default", "paper"] = "default"
    all_mentions: bool = False
    top: int | None = None
    tables: Path | None = None
    seed: int = 0
    device: str = "cpu"
    refit: bool = False
    demo: bool = False
