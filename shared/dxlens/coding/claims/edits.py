"""The edits that a payer runs on a claim. Each leaves a flag for a person, and drops no code."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from dxlens.api.predictions import Flag
from dxlens.coding.claims import edit_table
from dxlens.coding.claims.claim import Claim, Line, look_up
from dxlens.coding.code_groups import group
from dxlens.terminology.code_set import CodeSet

# So that flags grow with the number of codes, and not with its square.
MAX_CONFLICTS_NAMED = 10

# The guidelines allow these only after another code, in any setting: organisms, severe sepsis,
# coma and stroke scales, drug resistance, receptor status, gestation, birth outcome and BMI.
_NEVER_FIRST = group("B95-B97 R65 R40.21-R40.24 R29.7 Z16 Z17 Z3A Z37 Z68")


def flag_patient_conflicts(lines: Iterable[Line], claim: Claim) -> None:
    """Flag the codes that are for another age or sex than the recorded one."""
    age, sex = claim.age, claim.sex if claim.sex in ("female", "male") else None
    if not claim.is_icd10 or (age is None and sex is None):
        return
    for line in lines:
        ages, for_sex = edit_table.ages_for(line.code), edit_table.sex_for(line.code)
        if age is not None and ages and not ages.youngest <= age <= ages.oldest:
            message = f"This code is for {ages.patients}. Check it against the patient's age."
            line.flags.append(Flag("age_conflict", message, ()))
        if sex and for_sex and for_sex != sex:
            message = (
                f"This code is for {for_sex} anatomy, and the recorded sex is {sex}. "
                "Check both: the code may still be right."
            )
            line.flags.append(Flag("sex_conflict", message, ()))


def flag_first_code(claim: Claim) -> None:
    if claim.lines and claim.is_icd10:
        first = claim.lines[0]
        if flag := _fault_of_first(first.code, claim.inpatient):
            first.flags.append(flag)


def _fault_of_first(code: str, inpatient: bool) -> Flag | None:
    if edit_table.is_manifestation(code):
        message = "A manifestation cannot come first. Code its underlying disease before it."
        return Flag("manifestation_first", message, ())
    if edit_table.is_external_cause(code):
        message = "An external cause cannot come first. Code the injury or condition before it."
    elif code in _NEVER_FIRST:
        message = "This code only adds to another, and cannot come first."
    elif inpatient and edit_table.is_unacceptable_principal(code):
        message = "Medicare does not accept this code as a principal diagnosis."
    else:
        return None
    return Flag("unacceptable_principal", message, ())


def flag_excludes1(claim: Claim) -> None:
    """Flag both codes of each pair that ICD bars, whichever of them has the note (I.A.12.a)."""
    codes = dict.fromkeys(line.code for line in claim.lines)
    present = frozenset().union(*map(_prefixes, codes))
    barring = defaultdict(list)
    for code in codes:
        for prefix in look_up(code, claim.code_set).excludes1 & present:
            barring[prefix].append(code)
    if not barring:
        return
    barred = defaultdict(list)
    for code in codes:
        for prefix in barring.keys() & _prefixes(code):
            barred[prefix].append(code)
    conflicts = defaultdict(set)
    for prefix in barring:
        for these, those in ((barring, barred), (barred, barring)):
            for code in these[prefix]:
                conflicts[code].update(those[prefix][: MAX_CONFLICTS_NAMED + 1])
    for line in claim.lines:
        if others := sorted(conflicts[line.code] - {line.code})[:MAX_CONFLICTS_NAMED]:
            message = f"ICD bars billing this with {', '.join(others)}, unless they are unrelated."
            line.flags.append(Flag("excludes1", message, tuple(others)))


@lru_cache(maxsize=1 << 14)
def _prefixes(code: str) -> tuple[str, ...]:
    return tuple(edit_table.prefixes_of(code))


def listing_flags(code: str, code_set: CodeSet) -> list[Flag]:
    """Why a code cannot be billed in this release, if it cannot."""
    listing, release = look_up(code, code_set), f"{code_set.system} {code_set.version}".strip()
    if listing.billable or code_set.system is None:
        return []
    if listing.replacements:
        message = f"Retired. Use {' or '.join(listing.replacements)}."
        return [Flag("retired", message, listing.replacements)]
    if listing.listed:
        return [Flag("not_billable", f"Not billable in {release}.", ())]
    if listing.title:
        return [Flag("invalid_on_date", f"It is not in {release}, the release for that date.", ())]
    return [Flag("unknown_code", f"There is no such code in {release}.", ())]


def flag_entry_errors(claim: Claim) -> None:
    """The slips that only a list from outside can hold."""
    seen = set()
    for line in claim.lines:
        if line.code in seen:
            line.flags.append(Flag("duplicate", "This code is on the claim already.", ()))
        seen.add(line.code)
        listing = look_up(line.code, claim.code_set)
        if line.poa == "exempt" and claim.is_icd10 and listing.billable and not listing.poa_exempt:
            message = "This code is not exempt: say whether it was present on admission."
            line.flags.append(Flag("poa_required", message, ()))
