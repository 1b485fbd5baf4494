"""Injuries, drugs and complications of care: chapters 19 and 20, and long-term drugs."""

from dxlens.coding.encounter import Rule
from dxlens.coding.rules.injuries import (
    adverse_effects,
    complications,
    episodes_of_care,
    external_causes,
    fractures,
    long_term_drugs,
    poisonings,
    trauma,
    underdosing,
)

RULES: list[Rule] = [
    trauma.code_injuries_by_kind_and_site,
    trauma.refine_injuries,
    trauma.code_burns_by_depth,
    trauma.code_loss_of_consciousness,
    trauma.withhold_superficial_injuries,
    fractures.tell_burst_from_wedge_fractures,
    fractures.code_osteoporotic_fractures,
    fractures.code_fractures_from_neoplasms,
    episodes_of_care.tell_treatment_from_healing,
    external_causes.add_external_cause,
    complications.code_complications_of_devices,
    complications.code_complications_of_procedures,
    complications.name_the_complication,
    poisonings.code_poisonings,
    adverse_effects.code_adverse_effects,
    adverse_effects.leave_hypoglycemia_to_diabetes,
    underdosing.code_underdosing,
    long_term_drugs.add_long_term_drugs,
    long_term_drugs.tie_drugs_to_diabetes,
]
