"""Codes that ICD bars from one claim."""

from collections import defaultdict

from dxlens.api.predictions import Flag
from dxlens.coding.candidate import Candidate
from dxlens.coding.encounter import Encounter, rule


@rule("I.A.12.a")
def flag_excludes1_conflicts(encounter: Encounter) -> None:
    conflicts: dict[Candidate, set[str]] = defaultdict(set)
    for candidate in encounter.in_play():
        for other in encounter.suggested(candidate.profile.excludes1) if candidate.backed else ():
            if other is not candidate:
                conflicts[candidate].add(other.code)
                conflicts[other].add(candidate.code)
    for candidate, others in conflicts.items():
        codes = tuple(sorted(others))
        message = f"ICD bars billing this with {', '.join(codes)}, unless they are unrelated."
        candidate.flags.append(Flag("excludes1", message, codes))
