"""The coding rules, in the order in which they apply to an encounter."""

from dxlens.coding import gathering
from dxlens.coding.rules import (
    assertions,
    combinations,
    general_codes,
    symptoms,
)

RULES = [
    gathering.gather_stated_codes,
    gathering.gather_chosen_codes,
    assertions.withhold_catch_alls,
    assertions.count_asserted_mentions,
    assertions.offer_history_codes,
    general_codes.prefer_specific_codes,
    combinations.offer_combination_codes,
    symptoms.withhold_integral_symptoms,
]
