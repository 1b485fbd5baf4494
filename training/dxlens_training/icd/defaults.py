"""Which subdivision a heading means when the note says nothing more."""

import re

_ABSENT = re.compile(r"\([^)]*\)|\b(without|not|unspecified whether|unspecified as)\b[^,]*")
_NEUTRAL = re.compile(
    r"\b(un)?specified (parts?|sites?|type|side|organism|cause|severity|trimester|stage|level)\b"
    r"|\b(site|part|stage|region|type|level|organism|severity) unspecified\b"
    r"|\binitial encounter( for closed fracture)?|\bconsumption\b"
    r"|\b(unspecified|uncomplicated|nos|of|the|and|or|in|with)\b"
)
_UNSPECIFIED = re.compile(r"unspecified|uncomplicated|\bwithout\b|\bnot\b|\bnos\b", re.IGNORECASE)
_INITIAL = "A"


def default_among(heading: str, titles: dict[str, str]) -> str | None:
    """The subdivision that says least beyond `heading`, or None if each one claims something."""
    if not titles:
        return None
    first = next(iter(titles))
    if len(titles) == 1 or (first[7:] == _INITIAL and len({code[:7] for code in titles}) == 1):
        return first
    said = claims(heading)
    candidates = [
        (len(claims(title) - said), "unspecified" not in title.lower(), code[-1] != "9", code)
        for code, title in titles.items()
        if not title.startswith("Other") or heading.startswith("Other") or "unspecified" in title
        if _UNSPECIFIED.search(title) or claims(title) <= said
    ]
    if not candidates:
        return None
    added, _, not_nine, code = min(candidates)
    # "Unspecified eye" and "unspecified thigh" name the part that the heading implies.
    return code if added <= 2 or not not_nine else None


def claims(title: str) -> set[str]:
    """The words of a title that assert something of the patient."""
    words = re.findall(r"[a-z0-9]+", _NEUTRAL.sub("", _ABSENT.sub("", title.lower())))
    return {word.removesuffix("s") for word in words}
