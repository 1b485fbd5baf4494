"""The principal diagnosis of a stay, or the first-listed diagnosis of a visit."""

from dxlens.coding.candidate import Candidate
from dxlens.coding.claims.edit_table import is_external_cause, is_unacceptable_principal
from dxlens.coding.code_groups import group
from dxlens.coding.decision.decider import INCIDENTAL
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.gravity import gravity
from dxlens.coding.sequencing.clues import Clue
from dxlens.coding.sequencing.precedence import Lead, Precedences, is_poisoning
from dxlens.coding.sequencing.purpose import purpose_of
from dxlens.coding.sequencing.weighing import Weight, weigh
from dxlens.terminology.notes import notes_of

# These only ever add to another code.
_ONLY_ADDED = group("B95-B97 R40.2 R29.7 R65 T31 Z16-Z19 Z37 Z3A Z66-Z68 Z79")
# A code that the decision declined is taken after all, if the record says this of it.
_NAMES_THE_REASON = {
    Clue.ASSESSED,
    Clue.ADMITTING,
    Clue.COMPLAINT,
    Clue.CAME_FOR,
    Clue.PRINCIPAL,
    Clue.POSTOPERATIVE,
    Clue.FINAL,
    Clue.ADMITTED_FOR,
    Clue.ADMITTED_WITH,
}
# Below this weight, a code is a status or a history, which is seldom why anyone comes.
_STATUS = -5
_CLUES_QUOTED = 3


@rule("II", any_version=True)
def choose_principal(encounter: Encounter) -> None:
    """Weigh the record, and then let the guidelines move a code in front. Payment plays no part."""
    suggested = [each for each in encounter.candidates.values() if each.suggested]
    if not suggested:
        return
    contenders = [each for each in suggested if not _only_follows(encounter, each)] or suggested
    declined = [each for each in encounter.candidates.values() if _is_declined(encounter, each)]
    only_statuses = all(gravity(each.profile, encounter.is_icd10) < _STATUS for each in contenders)
    weights = weigh(encounter, contenders + declined)
    contenders += [
        each
        for each in declined
        if only_statuses or not _NAMES_THE_REASON.isdisjoint(weights[each].clues)
    ]
    if encounter.is_icd10 and (purpose := purpose_of(encounter, weights)):
        purpose.candidate.principal = True
        encounter.explain(purpose.candidate, purpose.why, purpose.guideline)
        return
    precedences = Precedences(encounter)
    for reason in sorted(contenders, key=lambda each: -weights[each].total):
        steps = _leads(precedences, reason, weights) if encounter.is_icd10 else []
        first = steps[-1][0] if steps else reason
        if _may_lead(encounter, first):
            break
    else:
        reason = first = max(contenders, key=lambda each: weights[each].total)
        steps = []
    encounter.restore(reason)
    encounter.explain(
        reason, _why(encounter, weights[reason]), "II" if encounter.inpatient else "IV.G"
    )
    for candidate, guideline, why in steps:
        encounter.explain(candidate, why, guideline)
    first.principal = True


def _is_declined(encounter: Encounter, candidate: Candidate) -> bool:
    withheld = candidate.withheld
    if not withheld or withheld.reason != INCIDENTAL or candidate.probability is None:
        return False
    reaches_minimum = candidate.probability >= (encounter.request.min_probability or 0.0)
    return reaches_minimum and not candidate.rests_on and not _only_follows(encounter, candidate)


def _only_follows(encounter: Encounter, candidate: Candidate) -> bool:
    code = candidate.code
    if not encounter.is_icd10:
        return code.startswith("E")
    of_a_drug = code in group("T36-T50") and not is_poisoning(code)
    return of_a_drug or code in _ONLY_ADDED or is_external_cause(code)


def _may_lead(encounter: Encounter, candidate: Candidate) -> bool:
    if not encounter.is_icd10:
        return True
    if encounter.inpatient:
        return not is_unacceptable_principal(candidate.code)
    return not notes_of(candidate.code).manifestation


def _leads(
    precedences: Precedences, reason: Candidate, weights: dict[Candidate, Weight]
) -> list[Lead]:
    """The chain of codes that go before the reason: I50.23 yields to I13.0."""
    chain: list[Lead] = []
    passed = [reason]
    while True:
        leads = [
            lead
            for lead in precedences.before(passed[-1])
            if lead.candidate not in passed
            and lead.candidate in weights
            and (lead.candidate.poa != "N" or reason.poa == "N")
        ]
        if not leads:
            return chain
        same_rule = [lead for lead in leads if lead.guideline == leads[0].guideline]
        chain.append(max(same_rule, key=lambda lead: weights[lead.candidate].total))
        passed.append(chain[-1].candidate)


def _why(encounter: Encounter, weight: Weight) -> str:
    role = (
        "occasioned the admission" if encounter.inpatient else "is the chief reason for the visit"
    )
    *others, last = [clue.value for clue in weight.clues[:_CLUES_QUOTED]] or [
        "gives it the most weight"
    ]
    return f"It {role}: the record {', '.join(others)}{' and ' if others else ''}{last}."
