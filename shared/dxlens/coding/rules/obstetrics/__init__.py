"""Pregnancy, childbirth and the newborn: chapters 15 and 16."""

from dxlens.coding.encounter import Rule

RULES: list[Rule] = []
