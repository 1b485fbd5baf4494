"""Injuries, drugs and complications of care: chapters 19 and 20, and long-term drugs."""

from dxlens.coding.encounter import Rule

RULES: list[Rule] = []
