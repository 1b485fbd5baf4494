"""A general code gives way to one that says more."""

from dxlens.coding.candidate import Candidate
from dxlens.coding.encounter import Encounter, rule


@rule("I.B.2", any_version=True)
def prefer_specific_codes(encounter: Encounter) -> None:
    prefer_specific(encounter, encounter.in_play())


def prefer_specific(encounter: Encounter, candidates: list[Candidate]) -> None:
    for candidate in candidates:
        for other in encounter.suggested(candidate.profile.rivals):
            if other is not candidate and _refines(other, candidate):
                give_way(encounter, candidate, other)
                break


def give_way(encounter: Encounter, general: Candidate, specific: Candidate) -> None:
    if general.profile.replacements:
        encounter.withhold(general, "retired", general.profile.flags[0].message, by=specific)
    else:
        encounter.withhold(
            general, "less_specific", f"{specific.code} is more specific.", by=specific
        )


def _refines(other: Candidate, candidate: Candidate) -> bool:
    profile = candidate.profile
    if other.code in profile.gives_way_if_unstated:
        # "Diabetes" names a heading, and means type 2 only for want of anything else.
        return not candidate.is_named_exactly
    return other.profile is not profile.stands_under and (
        other.code in profile.gives_way_to
        or other.profile.stands_under is profile
        or profile.specificity.is_settled_by(other.profile.specificity)
    )
