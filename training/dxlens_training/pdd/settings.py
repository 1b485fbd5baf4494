"""The ways to run PDD."""

from dataclasses import dataclass
from typing import Literal

Rule = Literal["weights", "count"]


@dataclass(frozen=True)
class PddSettings:
    """bins: equal-frequency bins a feature. With None, it is "present", or "prominent" too.

    rule: add up fitted weights, or count the matched patterns as the paper does.
    guided: labels take part in discovery. Otherwise units are mapped to labels afterwards.
    max_order: the most conditions in a grown pattern.
    """

    bins: int | None = None
    rule: Rule = "weights"
    guided: bool = True
    max_order: int = 3


DEFAULT = PddSettings()
BINNED = PddSettings(bins=3)
PAPER = PddSettings(bins=3, rule="count")
UNGUIDED = PddSettings(bins=3, rule="count", guided=False)
