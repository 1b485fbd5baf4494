"""What a model learned from its site, for the terminal and the model card."""

from dxlens.coding.decision.site import Site

HEADING = "\n\n## Learned from this site\n"
_MOST_LISTED = 20


def site_summary(site: Site) -> list[str]:
    shunned = [
        f"- {code} is seldom billed: {record.billed:,} of {record.offered:,} times."
        for code, record in sorted(site.codes.items(), key=lambda item: -item[1].offered)
        if record.is_shunned
    ]
    replaced = [
        f"- {habit.code} is billed for {code}: {habit.billed:,} of {habit.offered:,} times."
        for code, habit in sorted(site.replacements.items(), key=lambda item: -item[1].billed)
    ]
    lines = [f"The decision has learned from {site.encounters:,} of this site's encounters."]
    for habits in (replaced, shunned):
        lines += habits[:_MOST_LISTED]
        if len(habits) > _MOST_LISTED:
            lines.append(f"- {len(habits) - _MOST_LISTED:,} more like these are in site.json.")
    return lines


def with_site(card: str, site: Site, scores: str = "") -> str:
    """The card with this section last, in place of any earlier one."""
    first, *habits = site_summary(site)
    section = "\n\n".join(filter(None, [first, "\n".join(habits), scores]))
    return f"{card.partition(HEADING)[0].rstrip()}{HEADING}\n{section}\n"
