"""The order of the claim, and what follows from it: the principal diagnosis, POA and queries."""

from dxlens.coding.encounter import Rule
from dxlens.coding.sequencing import order, poa, principal, queries

RULES: list[Rule] = [
    poa.assign_poa,
    principal.choose_principal,
    poa.settle_poa,
    order.order_codes,
    queries.ask_for_missing_details,
    queries.ask_what_urosepsis_means,
    queries.ask_about_onset,
]
