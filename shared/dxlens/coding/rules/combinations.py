"""The codes that ICD gives to two or more conditions together."""

from functools import cache
from itertools import chain
from typing import NamedTuple

from dxlens.api.predictions import Flag
from dxlens.coding.code_groups import CodeGroup
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.profiles import Profile, Profiles


class Combination(NamedTuple):
    """It is offered when the encounter has a code from each group of `needs`."""

    profile: Profile
    needs: list[CodeGroup]
    parts: CodeGroup
    replaces: CodeGroup


@rule("I.B.9", any_version=True)
def offer_combination_codes(encounter: Encounter) -> None:
    parts = set(encounter.in_play())
    fired: list[Combination] = []
    for combination in _combinations(encounter.profiles):
        profile = combination.profile
        if all(
            not parts.isdisjoint(encounter.among(need)) for need in combination.needs
        ) and not any(profile.code in fuller.replaces for fuller in fired):
            fired.append(combination)
            used = [part for part in encounter.among(combination.parts) if part in parts]
            evidence = [mention for part in used for mention in part.evidence]
            combined = encounter.offer(profile, evidence)
            combined.rests_on += [part for part in used if part is not combined]
            if combined.by_rule:
                codes = tuple(part.code for part in used if part is not combined)
                message = f"Combines {' and '.join(codes)}."
                combined.flags.append(Flag("combination", message, codes))
                encounter.explain(combined, message)
            for other in encounter.suggested(combination.replaces):
                if other is not combined:
                    encounter.withhold(
                        other, "combined", f"{profile.code} includes it.", by=combined
                    )


@cache
def _combinations(profiles: Profiles) -> list[Combination]:
    return [
        Combination(
            profiles[row.code].default,
            [CodeGroup(need) for need in row.needs],
            CodeGroup(chain(*row.needs)),
            CodeGroup(row.replaces),
        )
        for row in profiles.rulebook.combinations
    ]
