"""The codes that ICD gives to two or more conditions together."""

from dxlens.api.predictions import Flag
from dxlens.rules.worksheet import Worksheet


def combine(sheet: Worksheet) -> None:
    profiles = sheet.profiles
    met = 0
    for candidate in sheet.standing:
        if not candidate.reason:
            met |= candidate.profile.needs_met
    if not met:
        return
    parts_at_hand = [c for c in sheet.standing if c.profile.needs_met and not c.reason]
    made: list[tuple[str, ...]] = []
    for rule, needs in profiles.combinations:
        # A fuller combination that already fired has replaced this one's code.
        if met & needs != needs or any(map(rule.code.startswith, made)):
            continue
        combined = profiles[profiles.position(rule.code)]
        if not combined.is_backed(sheet.chosen):
            continue
        parts = [c for c in parts_at_hand if c.profile.needs_met & needs]
        codes = tuple(sorted(part.profile.code for part in parts))
        flag = Flag("combination", f"Combines {' and '.join(codes)}.", codes)
        sheet.offer(combined, [mention for part in parts for mention in part.mentions], flag)
        made.append(rule.replaces)
        for other in sheet.among({prefix[:3] for prefix in rule.replaces}):
            if other.profile is not combined and other.profile.code.startswith(rule.replaces):
                other.withhold("combined", f"{rule.code} includes it.")
