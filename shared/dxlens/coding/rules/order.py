"""The coding rules, in the order in which they apply. The decision and sequencing follow them."""

from dxlens.coding import gathering
from dxlens.coding.picking import details
from dxlens.coding.rules import (
    assertions,
    combinations,
    general_codes,
    injuries,
    neoplasms,
    obstetrics,
    record,
    same_condition,
    status,
    symptoms,
)

RULES = [
    # From findings to candidates.
    details.pick_codes,
    gathering.gather_stated_codes,
    gathering.gather_chosen_codes,
    # What the record asserts.
    assertions.withhold_catch_alls,
    assertions.count_asserted_mentions,
    assertions.withhold_lapsed_suspicions,
    *record.RULES,
    assertions.offer_history_codes,
    # One code for each condition.
    same_condition.withhold_included_conditions,
    same_condition.merge_details,
    general_codes.prefer_specific_codes,
    # The chapters' own guidelines.
    *neoplasms.RULES,
    *injuries.RULES,
    combinations.offer_combination_codes,
    *status.RULES,
    *obstetrics.RULES,
    symptoms.withhold_integral_symptoms,
]
