"""Which subdivision a heading means when the note says nothing more."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import takewhile

# What a title says is absent. A list after "without" runs on until a clause qualifies the code.
_QUALIFYING = r"right|left|bilateral|unspecified|stage|type|trimester|encounter|sequela|with|not"
ABSENT = re.compile(
    rf",? (?:without[^,]*(?:,(?![^,]*\b(?:{_QUALIFYING})\b)[^,]*)*"
    r"|(?:not (?!due|in )|nonruptured|except|other than)[^,]*)"
)
_UNSAID = re.compile(r"\([^)]*\)|\b(not|unspecified whether|unspecified as)\b[^,]*")
_NEUTRAL = re.compile(
    r"\b(un)?specified (parts?|sites?|type|side|organism|cause|severity|trimester|stage|level)\b"
    r"|\b(site|part|stage|region|type|level|organism|severity) unspecified\b"
    r"|\binitial encounter( for closed fracture)?|\bconsumption\b"
    r"|\b(unspecified|uncomplicated|unilateral|other|specified|nos|of|the|and|or|in|with)\b"
)
_INITIAL = "A"


def default_among(heading: str, wordings: dict[str, list[str]]) -> str | None:
    """The subdivision that says least beyond `heading`, or None if each one claims something.

    A subdivision's wording is its title, then any inclusion terms.
    """
    first = next(iter(wordings), None)
    if (
        not first
        or len(wordings) == 1
        or (first[7:] == _INITIAL and len({code[:7] for code in wordings}) == 1)
    ):
        return first
    said = claims(heading)
    candidates = []
    for code, (title, *terms) in wordings.items():
        unspecified = "unspecified" in title.lower()
        added = len(claims(title) - said)
        if any(term.endswith(" NOS") and claims(term) <= said for term in terms):
            added, unspecified = 0, True
        # "Unspecified eye" and "unspecified thigh" only name the part that the heading implies.
        if not added or (unspecified and (added <= 2 or code.endswith(("9", "00", "90")))):
            other = title.startswith("Other") != heading.startswith("Other")
            candidates.append((added, not unspecified, other, code[-1] != "9", code))
    return min(candidates)[-1] if candidates else None


@cache
def claims(title: str) -> frozenset[str]:
    """The words of a title that assert something of the patient."""
    said = _UNSAID.sub("", ABSENT.sub("", title.lower()))
    words = re.findall(r"[a-z0-9]+", _NEUTRAL.sub("", said))
    return frozenset(word.removesuffix("s") for word in words)


def shared_start(sequences: Iterable[Sequence[str]]) -> list[str]:
    """The words, or the characters, that all the sequences start with."""
    columns = zip(*sequences, strict=False)
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
