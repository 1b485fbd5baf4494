"""The coding rules, in the order in which they apply to an encounter."""

from dxlens.coding import gathering
from dxlens.coding.picking import details
from dxlens.coding.rules import (
    assertions,
    combinations,
    general_codes,
    same_condition,
    symptoms,
)

RULES = [
    details.pick_codes,
    gathering.gather_stated_codes,
    gathering.gather_chosen_codes,
    assertions.withhold_catch_alls,
    assertions.count_asserted_mentions,
    assertions.withhold_lapsed_suspicions,
    assertions.offer_history_codes,
    same_condition.withhold_included_conditions,
    same_condition.merge_details,
    general_codes.prefer_specific_codes,
    combinations.offer_combination_codes,
    symptoms.withhold_integral_symptoms,
]
