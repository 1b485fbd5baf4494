"""The right, left and bilateral siblings of a code that names no side."""

import re
from collections import defaultdict

from dxlens_training.icd.tabular import FULL_LENGTH, Listing

Sided = dict[str, dict[str, str]]

_SIDE = re.compile(r"\b(right|left|bilateral)\b")
_SIDE_WORDS = re.compile(
    r"\b(right|left|bilateral|unspecified|side|sided|eyes?|ears?|of|the|and|or)\b|s\b|\W"
)


def sided_codes(listings: dict[str, Listing]) -> Sided:
    """For M25.569 (pain in unspecified knee): right M25.561, left M25.562."""
    families: dict[tuple[str, str], dict[str | None, str]] = defaultdict(dict)
    for code, listing in listings.items():
        children = listing.children
        if len(code) == FULL_LENGTH or (children and len(children[0]) < FULL_LENGTH):
            continue
        title = listing.title.lower()
        side = _SIDE.search(title)
        if side or "unspecified" in title:
            family = families[code[:3], _SIDE_WORDS.sub("", title)]
            family.setdefault(side and side[1], code)
    sided = {}
    for family in families.values():
        unsided = family.pop(None, None)
        if unsided and family:
            sided[unsided] = {str(side): code for side, code in family.items()}
            for extended in listings[unsided].children:
                siblings = {
                    str(side): child
                    for side, code in family.items()
                    for child in listings[code].children
                    if child[-1] == extended[-1]
                }
                sided[extended] = siblings
    return sided
