"""The decision's patterns, and the probability that they give a candidate."""

import math
from collections.abc import Collection
from functools import cache
from importlib.resources import files

import msgspec

from dxlens.api.predictions import DecisionPattern

SHIPPED = files(__package__) / "shipped.json"


class Pattern(msgspec.Struct, frozen=True):
    """A candidate that meets all the conditions gains `weight` in log-odds.

    support: the candidates that met them in training. billed: how many of those were billed.
    """

    conditions: tuple[str, ...]
    weight: float
    support: int
    billed: int

    def in_words(self) -> DecisionPattern:
        share = self.billed / self.support if self.support else 0.0
        record = f": billed in {share:.0%} of {self.support:,}" if self.support else ""
        text = ", ".join(self.conditions) + record
        return DecisionPattern(self.conditions, self.weight, self.support, round(share, 4), text)


class DecisionModel(msgspec.Struct, frozen=True):
    """A candidate is suggested from `threshold` up. The heaviest patterns come first."""

    bias: float
    threshold: float
    patterns: tuple[Pattern, ...]

    def matches(self, attributes: Collection[str | None]) -> list[Pattern]:
        held = set(attributes)
        return [pattern for pattern in self.patterns if held.issuperset(pattern.conditions)]

    def log_odds(self, attributes: Collection[str | None]) -> float:
        return self.bias + sum(pattern.weight for pattern in self.matches(attributes))


@cache
def shipped_model() -> DecisionModel:
    """The model that is used wherever a bundle has not learned from a site."""
    return msgspec.json.decode(SHIPPED.read_bytes(), type=DecisionModel)


def probability_of(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
