"""Reasons for a visit, status, habits and social needs: chapter 21."""

from dxlens.coding.encounter import Rule

RULES: list[Rule] = []
