"""The coding rules, in the order in which they apply. The decision and sequencing follow them."""

from dxlens.coding import gathering
from dxlens.coding.picking import details
from dxlens.coding.rules import (
    assertions,
    combinations,
    companions,
    conventions,
    general_codes,
    infections,
    injuries,
    record,
    same_condition,
    stroke,
    symptoms,
)
from dxlens.coding.rules.neoplasms import care, sites
from dxlens.coding.rules.obstetrics import mother, newborn
from dxlens.coding.rules.status import circumstances, habits, history, visits

RULES = [
    # From findings to candidates.
    infections.tell_pneumonia_from_its_organism,
    details.pick_codes,
    sites.look_up_tumours_by_site,
    gathering.gather_stated_codes,
    gathering.gather_chosen_codes,
    # What the record asserts.
    assertions.withhold_catch_alls,
    infections.deny_infections_that_test_negative,
    infections.set_aside_ordered_tests,
    assertions.set_aside_warning_signs,
    assertions.set_aside_procedures,
    assertions.count_what_resolved_in_the_stay,
    care.count_the_history_of_a_current_cancer,
    assertions.count_asserted_mentions,
    assertions.withhold_lapsed_suspicions,
    *record.RULES,
    infections.code_only_when_confirmed,
    infections.withhold_urosepsis,
    assertions.offer_history_codes,
    # One code for each condition.
    conventions.code_secondary_diabetes,
    conventions.keep_to_one_type_of_diabetes,
    general_codes.presume_no_serology,
    symptoms.withhold_biliary_colic,
    same_condition.withhold_included_conditions,
    same_condition.merge_details,
    same_condition.join_the_two_sides,
    general_codes.prefer_specific_codes,
    # The chapters' own guidelines.
    infections.tell_hiv_status_from_disease,
    infections.add_severe_sepsis,
    sites.add_secondary_sites,
    sites.account_for_unnamed_sites,
    care.code_eradicated_cancers_as_history,
    care.add_visits_for_therapy,
    care.add_receptor_status,
    care.code_complications_of_cancer,
    stroke.code_late_effects_of_stroke,
    stroke.add_stroke_scale,
    *injuries.RULES,
    # Codes for two conditions together, and codes that come in pairs.
    # The kidney disease inside "diabetic CKD" must be there before hypertension can link to it.
    companions.add_required_companions,
    conventions.link_by_convention,
    combinations.offer_combination_codes,
    combinations.code_nonrheumatic_valves_apart,
    companions.code_dementia_as_a_manifestation,
    companions.add_manifestations,
    companions.add_venous_ulcers,
    companions.add_associated_symptoms,
    companions.add_required_companions,
    infections.tie_organisms_to_infections,
    # Why the patient came, and who the patient is.
    circumstances.add_circumstances,
    circumstances.prefer_the_fuller_reading,
    circumstances.withhold_devices_placed_in_the_stay,
    history.code_what_has_ended_as_history,
    history.look_up_histories,
    visits.settle_routine_examinations,
    visits.add_vaccination,
    visits.add_aftercare,
    habits.code_one_pattern_of_use,
    habits.add_blood_alcohol_level,
    habits.code_body_mass_index,
    # Once before chapters 15 and 16 replace a diagnosis, and once for their own codes.
    symptoms.withhold_integral_symptoms,
    mother.code_the_pregnancy,
    newborn.code_the_newborn,
    symptoms.withhold_integral_symptoms,
    symptoms.add_chronic_pain,
    general_codes.settle_headings,
    assertions.keep_a_vague_final_diagnosis,
]
