"""What a user chooses about a run of the study."""

from dataclasses import dataclass
from typing import Literal

from dxlens.models.multirescnn.shape import PAPER_SHAPE, Shape

REDUCED_SHAPE = Shape(
    positions=10, width=48, filters=32, channels=24, kernels=(3, 5, 9), dropout=0.2
)


@dataclass(frozen=True)
class StudySettings:
    """epochs: the most that a network trains for. explained: test notes a code to explain."""

    preset: Literal["default", "paper"] = "default"
    all_mentions: bool = False
    epochs: int = 40
    explained: int = 20
    seed: int = 0
    device: str = "cpu"

    @property
    def shape(self) -> Shape:
        return PAPER_SHAPE if self.preset == "paper" else REDUCED_SHAPE

    @property
    def rate(self) -> float:
        """Adam's learning rate. Wider networks need a lower one."""
        return 0.001 if self.preset == "paper" else 0.005
