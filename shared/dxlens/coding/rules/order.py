"""The coding rules, in the order in which they apply to an encounter."""

from dxlens.coding import gathering
from dxlens.coding.rules import (
    assertions,
    combinations,
    excludes,
    general_codes,
    salience,
    symptoms,
)

RULES = [
    gathering.gather_stated_codes,
    gathering.gather_chosen_codes,
    assertions.withhold_catch_alls,
    assertions.count_asserted_mentions,
    salience.withhold_incidental,
    salience.withhold_answered_complaints,
    assertions.offer_history_codes,
    general_codes.prefer_specific_codes,
    combinations.offer_combination_codes,
    symptoms.withhold_integral_symptoms,
    excludes.flag_excludes1_conflicts,
]
