"""The codes that ICD gives to two or more conditions together."""

from functools import cache
from typing import NamedTuple

from dxlens.api.predictions import Flag
from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import CodeGroup, group, starts_of
from dxlens.coding.details.thesaurus import NO_WORDS, words
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.profiles import Profile, Profiles
from dxlens.coding.rules.causes import has_another_cause, is_diagnosed

_NONRHEUMATIC = {"mitral": "I34", "aortic": "I35", "tricuspid": "I36"}


class Combination(NamedTuple):
    """It is offered when the encounter has a code from each group of `needs`."""

    profile: Profile
    needs: list[CodeGroup]
    replaces: CodeGroup


@rule("I.B.9", any_version=True)
def offer_combination_codes(encounter: Encounter) -> None:
    parts = set(filter(is_diagnosed, encounter.in_play()))
    starts = {start for part in parts for start in starts_of(part.profile.category)}
    fired: list[Combination] = []
    for combination in _combinations(encounter.profiles):
        if combination.needs[0].starts.isdisjoint(starts):
            continue
        used = _linked_parts(encounter, combination, parts)
        if used and not any(combination.profile.code in fuller.replaces for fuller in fired):
            fired.append(combination)
            _combine(encounter, combination, used)


@rule("I.A.12.a")
def code_nonrheumatic_valves_apart(encounter: Encounter) -> None:
    """A phrase that names two valves gives I08, which excludes disease that is nonrheumatic."""
    for both in filter(_is_nonrheumatic, encounter.suggested(group("I08"))):
        said = NO_WORDS.union(*(finding.stems for finding in both.findings))
        why = "The record calls it nonrheumatic."
        valves = [
            encounter.derive(encounter.picker.under(category, said=said), [both], why)
            for valve, category in _NONRHEUMATIC.items()
            if words(valve) <= said
        ]
        if valves:
            encounter.withhold(both, "recoded", why, by=valves[0])


def _linked_parts(
    encounter: Encounter, combination: Combination, parts: set[Candidate]
) -> list[Candidate]:
    """The first group is the presumed cause of the others, unless the record names another."""
    used: list[Candidate] = []
    for need in combination.needs:
        found = [each for each in encounter.among(need) if each in parts]
        found = [each for each in found if not (used and has_another_cause(each, used[0]))]
        if not found:
            return []
        used += found
    if combination.profile.category == "I08" and any(map(_is_nonrheumatic, used)):
        return []
    return sorted(set(used), key=lambda each: each.code)


def _is_nonrheumatic(valve: Candidate) -> bool:
    """ICD presumes that disease of two valves is rheumatic, unless the record says otherwise."""
    return any(finding.says("nonrheumatic") for finding in valve.findings)


def _combine(encounter: Encounter, combination: Combination, used: list[Candidate]) -> None:
    profile = combination.profile
    codes = tuple(part.code for part in used if part.profile is not profile)
    message = f"Combines {' and '.join(codes)}."
    combined = encounter.derive(profile, used, message)
    if combined.by_rule:
        combined.flags.append(Flag("combination", message, codes))
    for other in encounter.suggested(combination.replaces):
        if other is not combined:
            encounter.withhold(other, "combined", f"{profile.code} includes it.", by=combined)


@cache
def _combinations(profiles: Profiles) -> list[Combination]:
    return [
        Combination(
            profiles[row.code].default,
            [CodeGroup(need) for need in row.needs],
            CodeGroup(row.replaces),
        )
        for row in profiles.rulebook.combinations
    ]
