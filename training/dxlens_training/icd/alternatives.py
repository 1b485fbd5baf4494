"""The separate names in one title of an index: "lymph gland or node" holds two."""

import re
from functools import cache

from dxlens.terminology.titles import shared_start
from dxlens.terminology.words import Words, words_of

_OR = re.compile(r",? (?:and/or|or) ")
_LEADING_LINK = re.compile(
    r"(?:with|without|due to|in|during|following|complicating|complicated by|involving|of|for) "
)
_ADJECTIVE = re.compile(
    r"(?:al|ic|ous|ive|ar|[ao]ry|ed|ute|ent|ior|ile|ing|upper|lower|other|'s|s'|male|old)$"
)
# Names of one thing that do not start alike.
_SYNONYMS = [
    set(names.split(", "))
    for names in (
        "tooth, teeth",
        "foot, feet",
        "vein, venous",
        "kidney, renal",
        "liver, hepatic",
        "lung, pulmonary",
        "heart, cardiac",
        "brain, cerebral",
        "stomach, gastric",
        "nose, nasal",
        "eye, ocular",
        "skin, cutaneous",
        "mouth, oral",
        "scurvy, scorbutic",
        "postpartum, puerperal, childbirth",
        "newborn, neonatal, neonatorum",
        "due to, caused by",
        "stone, calculus",
        "anus, anal",
        "gum, gingiva, gingival",
        "old, healed",
    )
]


@cache
def alternatives(title: str, main: bool = False) -> list[tuple[Words, Words]]:
    """Each name, as its leading words and the words that an inverted title puts after a comma."""
    link = _LEADING_LINK.match(title) if not main else None
    if link and _OR.search(title):
        names = alternatives(title[link.end() :])
        return [(words_of(link[0]) + first, rest) for first, rest in names]
    groups = _groups(title, main)
    names = [(words_of(name), ()) for name in groups[0]]
    for group in groups[1:]:
        names = [(first, rest + words_of(name)) for first, rest in names for name in group]
    return list(dict.fromkeys(names))


def _groups(title: str, main: bool) -> list[list[str]]:
    """The parts between commas. Parts that are alternatives to one another form a group."""
    before, *after = _OR.split(title, maxsplit=1)
    parts = [part.strip() for part in before.split(", ")]
    if not after:
        return _alike_together(parts)
    last, *qualifiers = after[0].split(", ")
    # "Biting, cheek or lip": the main term is no item of the list.
    heads = 0
    if main and len(parts) > 1 and (" " not in parts[0] or " " in last):
        heads = len(_alike_together(parts[:-1])[0])
    listed = _list_items([*parts[heads:], *_OR.split(last)])
    return [*_alike_together(parts[:heads]), listed, *_alike_together(qualifiers)]


def _list_items(items: list[str]) -> list[str]:
    """Give each item the words that the list shares."""
    start, _, first = items[0].rpartition(" ")
    last, _, shared_end = items[-1].partition(" ")
    if shared_end and _ADJECTIVE.search(first) and _ADJECTIVE.search(last):
        # Ectopic or molar pregnancy
        bare = [first, *items[1:-1], last]
        return [f"{start} {item} {shared_end}" for item in bare]
    if start and not shared_end:  # Salivary duct or gland
        return [items[0], *(f"{start} {item}" for item in items[1:])]
    if shared_end.startswith(("of ", "NEC")):  # Loss or absence of limb
        return [*(f"{item} {shared_end}" for item in items[:-1]), items[-1]]
    return items


def _alike_together(parts: list[str]) -> list[list[str]]:
    groups: list[list[str]] = []
    for part in parts:
        if groups and any(_alike(part.lower(), other.lower()) for other in groups[-1]):
            groups[-1].append(part)
        elif groups and " " in groups[-1][0] and _alike(part, groups[-1][0].rpartition(" ")[2]):
            # Cervical vertebra, vertebrae
            groups[-1].append(f"{groups[-1][0].rpartition(' ')[0]} {part}")
        else:
            groups.append([part])
    return groups


def _alike(one: str, other: str) -> bool:
    """Whether two parts are forms of one word, as in "Abdomen, abdominal"."""
    one, other = one.removesuffix(" nec"), other.removesuffix(" nec")
    if any({one, other} <= names for names in _SYNONYMS):
        return True
    shared, shortest = len(shared_start([one, other])), min(len(one), len(other))
    return shared >= 5 or (shared >= 3 and shared * 5 >= shortest * 2)
