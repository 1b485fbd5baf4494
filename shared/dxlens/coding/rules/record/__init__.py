"""How the notes of one encounter overrule and complete one another."""

from dxlens.coding.encounter import Rule
from dxlens.coding.rules.record import denials, results, revisions

RULES: list[Rule] = [
    denials.withhold_what_is_ruled_out,
    denials.count_uncertainty_at_discharge,
    results.ask_about_results,
    revisions.take_the_later_statement,
    revisions.settle_conflicting_sides,
    revisions.replace_first_impressions,
]
