"""The rules under which one code displaces another, or cannot be billed with it."""

from dxlens.coding.rules.lists import holds_code
from dxlens.coding.rules.places import PRESENT, SUMMED_UP, UNCERTAIN
from dxlens.coding.rules.specificity import is_settled_by
from dxlens.coding.rules.verdicts import Reason, Remark
from dxlens.coding.rules.worksheet import (
    Remarks,
    Sheet,
    candidates_of,
    give_way,
    is_suggested,
    standing_among,
)
from dxlens.kernels.compiling import Record, helper, step

_CONCLUDED = PRESENT | UNCERTAIN & SUMMED_UP


@helper
def prefer_specific(sheet: Sheet) -> None:
    for candidate in candidates_of(sheet):
        if candidate.reason:
            continue
        for index in standing_among(sheet, sheet.profiles[candidate.position].rivals):
            other = sheet.candidates[index]
            if (
                index != candidate.index
                and is_suggested(other)
                and _refines(sheet, other, candidate)
            ):
                give_way(sheet, candidate, other)
                break


@helper
def _refines(sheet: Sheet, other: Record, candidate: Record) -> bool:
    profile, others = sheet.profiles[candidate.position], sheet.profiles[other.position]
    if holds_code(sheet.lists, profile.gives_way_unstated, other.position):
        # "Diabetes" names a heading, and means type 2 only for want of anything else.
        return not candidate.named
    return other.position != profile.stands_under and (
        holds_code(sheet.lists, profile.gives_way_to, other.position)
        or others.stands_under == candidate.position
        or is_settled_by(sheet.lists, profile, others, other.position)
    )


@helper
def withhold_explained_symptoms(sheet: Sheet, brief: bool) -> None:
    """An old diagnosis accounts for no symptom. A suspected one does if a full note ends on it.
    A symptom in a full note's summary yields only to a diagnosis that is there too."""
    for candidate in candidates_of(sheet):
        profile = sheet.profiles[candidate.position]
        if candidate.reason or profile.model_decides:
            continue
        explaining = PRESENT if brief else _CONCLUDED
        if candidate.said & SUMMED_UP and not brief:
            explaining &= SUMMED_UP
        for index in standing_among(sheet, profile.symptom_of):
            other = sheet.candidates[index]
            if is_suggested(other) and other.said & explaining:
                candidate.reason, candidate.cause = Reason.INTEGRAL_SYMPTOM.value, other.position
                break


@step
def flag_conflicts(sheet: Sheet, remarks: Remarks) -> None:
    for candidate in candidates_of(sheet):
        if not is_suggested(candidate):
            continue
        for index in standing_among(sheet, sheet.profiles[candidate.position].excludes1):
            other = sheet.candidates[index]
            if index != candidate.index and is_suggested(other):
                remarks.append((candidate.index, Remark.EXCLUDES1.value, other.position))
                remarks.append((other.index, Remark.EXCLUDES1.value, candidate.position))
