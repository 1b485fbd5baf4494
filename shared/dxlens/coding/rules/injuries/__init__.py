"""Injuries, drugs and complications of care: chapters 19 and 20, and long-term drugs."""

from dxlens.coding.encounter import Rule
from dxlens.coding.rules.injuries import adverse_effects, long_term_drugs, poisonings, underdosing

RULES: list[Rule] = [
    poisonings.code_poisonings,
    adverse_effects.code_adverse_effects,
    underdosing.code_underdosing,
    long_term_drugs.add_long_term_drugs,
    long_term_drugs.withhold_implied_diabetes_drugs,
]
