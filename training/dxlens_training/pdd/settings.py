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
    ordinal: a number's values are the two sides of each cut, in place of the bins between cuts.
    pooled: if the values together predict the labels, weakly linked ones join the units too.
    """

    bins: int | None = None
    rule: Rule = "weights"
    guided: bool = True
    max_order: int = 3
    ordinal: bool = False
    pooled: bool = False


DEFAULT = PddSettings()
BINNED = PddSettings(bins=3)
PAPER = PddSettings(bins=3, rule="count")
UNGUIDED = PddSettings(bins=3, rule="count", guided=False)
