"""Which subdivision a heading means when the note says nothing more."""

from dxlens.terminology.titles import asserted_words

_INITIAL = "A"


def default_among(heading: str, wordings: dict[str, list[str]]) -> str | None:
    """The subdivision that says least beyond `heading`, or None if each one asserts something.

    A subdivision's wording is its title, then any inclusion terms.
    """
    first = next(iter(wordings), None)
    if (
        not first
        or len(wordings) == 1
        or (first[7:] == _INITIAL and len({code[:7] for code in wordings}) == 1)
    ):
        return first
    said = asserted_words(heading)
    candidates = []
    for code, (title, *terms) in wordings.items():
        unspecified = "unspecified" in title.lower()
        added = len(asserted_words(title) - said)
        if any(term.endswith(" NOS") and asserted_words(term) <= said for term in terms):
            added, unspecified = 0, True
        # "Unspecified eye" and "unspecified thigh" only name the part that the heading implies.
        if not added or (unspecified and (added <= 2 or code.endswith(("9", "00", "90")))):
            other = title.startswith("Other") != heading.startswith("Other")
            candidates.append((added, not unspecified, other, code[-1] != "9", code))
    return min(candidates)[-1] if candidates else None
