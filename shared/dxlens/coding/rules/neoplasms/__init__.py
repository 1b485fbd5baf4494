"""Primary, secondary and past cancers, and visits for their treatment: chapter 2."""

from dxlens.coding.encounter import Rule

RULES: list[Rule] = []
