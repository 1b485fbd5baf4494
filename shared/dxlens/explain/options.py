"""How much work an explanation does."""

import msgspec

from dxlens.api.explanations import METHODS, MethodName
from dxlens.errors import InvalidInputError

MAX_STEPS = 512
MAX_SAMPLES = 512


class Options(msgspec.Struct, frozen=True):
    """`steps` are those of Integrated Gradients, and `samples` those of Gradient SHAP."""

    methods: tuple[MethodName, ...] = METHODS
    seed: int = 0
    steps: int = 32
    samples: int = 32

    def __post_init__(self) -> None:
        if not self.methods or not set(self.methods) <= set(METHODS):
            raise InvalidInputError(f"methods must be one or more of {', '.join(METHODS)}.")
        if not 0 <= self.seed < 2**63:
            raise InvalidInputError("seed must be at least 0 and below 2^63.")
        if not 2 <= self.steps <= MAX_STEPS:
            raise InvalidInputError(f"steps must be between 2 and {MAX_STEPS}.")
        if not 1 <= self.samples <= MAX_SAMPLES:
            raise InvalidInputError(f"samples must be between 1 and {MAX_SAMPLES}.")
