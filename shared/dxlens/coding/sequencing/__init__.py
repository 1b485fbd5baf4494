"""The order of the claim, and what follows from it: the principal diagnosis, POA and queries."""

from dxlens.coding.encounter import Rule

RULES: list[Rule] = []
