"""Which mentions count toward a code, and which toward a history code."""

from dxlens.coding.rules.places import FAMILY, HISTORICAL, PRESENT, UNCERTAIN, firmest
from dxlens.coding.rules.profiles import NONE
from dxlens.coding.rules.verdicts import Reason, Remark
from dxlens.coding.rules.worksheet import (
    OWNER,
    Remarks,
    Sheet,
    candidate_for,
    candidates_of,
    count_for,
    mention_count,
    offer,
    place_of,
)
from dxlens.kernels.compiling import helper, step


@helper
def choose_mentions(sheet: Sheet, inpatient: bool) -> None:
    """Withhold the codes that no mention counts toward. The rest keep the mentions that do."""
    for candidate in candidates_of(sheet):
        profile, seen = sheet.profiles[candidate.position], candidate.seen
        if candidate.reason:
            continue
        if profile.catch_all:
            candidate.reason = Reason.CATCH_ALL.value
            continue
        counted = PRESENT | UNCERTAIN * inpatient | HISTORICAL * profile.chronic
        kept = seen & (counted | FAMILY * profile.of_family)
        if seen & HISTORICAL and not kept:
            candidate.past_code = profile.past_code
        if seen & FAMILY:
            candidate.family_code = profile.family_code
        if kept:
            candidate.kept = kept
        else:
            candidate.reason = firmest(seen)


@helper
def count_mentions(sheet: Sheet) -> None:
    for row in range(mention_count(sheet)):
        owner = sheet.candidates[sheet.mentions[row, OWNER]]
        if place_of(sheet, row) & owner.kept:
            count_for(sheet, owner, row)


@step
def offer_history_codes(sheet: Sheet, remarks: Remarks) -> None:
    for candidate in candidates_of(sheet):
        for position in candidate.past_code, candidate.family_code:
            if position == NONE:
                continue
            offered = offer(sheet, position)
            if offered.by_rule:
                remarks.append((offered.index, Remark.HISTORY.value, candidate.position))
    _count_histories(sheet)


@helper
def _count_histories(sheet: Sheet) -> None:
    for row in range(mention_count(sheet)):
        owner, place = sheet.candidates[sheet.mentions[row, OWNER]], place_of(sheet, row)
        position = owner.past_code if place & HISTORICAL else owner.family_code
        if place & (HISTORICAL | FAMILY) and position != NONE:
            count_for(sheet, candidate_for(sheet, position), row)
