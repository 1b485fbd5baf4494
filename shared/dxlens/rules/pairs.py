"""The rules under which one code displaces another, or cannot be billed with it."""

from dxlens.api.predictions import Flag
from dxlens.features.reading import TARGET, Section
from dxlens.rules.candidates import Candidate
from dxlens.rules.places import PRESENT, UNCERTAIN, under
from dxlens.rules.worksheet import Worksheet

_CONCLUDED = PRESENT | UNCERTAIN & under(Section.SUMMARY)


def prefer_specific(sheet: Worksheet) -> None:
    for candidate in sheet.standing:
        profile = candidate.profile
        others = sheet.by_category[profile.category]
        if not profile.refining_categories.isdisjoint(sheet.categories):
            others = [*others, *sheet.among(profile.refining_categories)]
        if len(others) == 1:
            continue
        for other in others:
            if other.backed and not other.reason and _refines(other, candidate):
                candidate.give_way_to(other)
                break


def _refines(other: Candidate, candidate: Candidate) -> bool:
    profile = candidate.profile
    if other.profile.code.startswith(profile.gives_way_unstated):
        # "Diabetes" names a heading, and means type 2 only for want of anything else.
        return all(mention[TARGET] != profile.position for mention in candidate.mentions)
    return profile.is_refined_by(other.profile)


def withhold_explained_symptoms(sheet: Worksheet, brief: bool) -> None:
    """An old diagnosis accounts for no symptom. A suspected one does if a full note ends on it."""
    explaining = PRESENT if brief else _CONCLUDED
    for candidate in sheet.standing:
        profile = candidate.profile
        if profile.explaining_categories.isdisjoint(sheet.categories):
            continue
        if candidate.reason or profile.model_decides:
            continue
        for other in sheet.among(profile.explaining_categories):
            code = other.profile.code
            if other.said & explaining and code.startswith(profile.symptom_of):
                candidate.withhold("integral_symptom", f"It is a usual part of {code}.")
                break


def flag_conflicts(sheet: Worksheet) -> None:
    conflicts: dict[int, set[str]] = {}
    for candidate in sheet.standing:
        profile = candidate.profile
        if profile.conflicting_categories.isdisjoint(sheet.categories):
            continue
        if candidate.reason or not candidate.backed:
            continue
        for other in sheet.among(profile.conflicting_categories):
            if other is not candidate and other.profile.code.startswith(profile.excludes1):
                conflicts.setdefault(profile.position, set()).add(other.profile.code)
                conflicts.setdefault(other.profile.position, set()).add(profile.code)
    for position, others in conflicts.items():
        codes = tuple(sorted(others))
        message = f"ICD bars billing this with {', '.join(codes)}, unless they are unrelated."
        sheet.candidates[position].flags += (Flag("excludes1", message, codes),)
