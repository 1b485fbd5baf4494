"""How the notes of one encounter overrule and complete one another."""

from dxlens.coding.encounter import Rule

RULES: list[Rule] = []
