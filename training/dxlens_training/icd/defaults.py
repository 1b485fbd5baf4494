"""Which subdivision a heading means when the note says nothing more."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

# What a title says is absent. A list after "without" runs on until a clause qualifies the code.
_QUALIFYING = r"right|left|bilateral|unspecified|stage|trimester|encounter|sequela|with|not"
ABSENT = re.compile(
    rf",? (?:without[^,]*(?:,(?![^,]*\b(?:{_QUALIFYING})\b)[^,]*)*"
    r"|(?:not (?!due|in )|nonruptured|except|other than)[^,]*)"
)
_UNSAID = re.compile(r"\([^)]*\)|\b(not|unspecified whether|unspecified as)\b[^,]*")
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
    said = _UNSAID.sub("", ABSENT.sub("", title.lower()))
    words = re.findall(r"[a-z0-9]+", _NEUTRAL.sub("", said))
    return {word.removesuffix("s") for word in words}


def shared_start(sequences: Iterable[Sequence[str]]) -> list[str]:
    """The words, or the characters, that all the sequences start with."""
    columns = zip(*sequences, strict=False)
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
