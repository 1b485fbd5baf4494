"""When one code says all that another does and more, judged from ICD's numbering and titles."""

import re
from typing import NamedTuple, Self

from dxlens.coding.rules.lists import holds_code, items
from dxlens.kernels.compiling import Ints, Record, helper

_VAGUE = re.compile(r"unspecified|uncomplicated|without|\bnos\b")
_QUALIFIER = re.compile(r"\bwithout\b.*")
_WORD = re.compile(r"[a-z]+")
_FILLER = {"and", "disease", "disorder", "in", "of", "or", "organism", "part", "site", "type"}


class Specificity(NamedTuple):
    """vagueness: how many things the title leaves open.

    scope: the prefix of the siblings that could settle one of them, if there is one.
    words: what a sibling's title must repeat to be about the same condition.
    """

    vagueness: int
    scope: tuple[str, ...]
    words: frozenset[str]
    covers_category: bool

    @classmethod
    def of(cls, code: str, title: str, category_title: str) -> Self:
        title = title.lower()
        vagueness = len(_VAGUE.findall(title))
        words = frozenset(_WORD.findall(_VAGUE.sub("", _QUALIFIER.sub("", title)))) - _FILLER
        category, _, detail = code.partition(".")
        scope: tuple[str, ...] = ()
        # ICD numbers an unspecified condition 9, and an unspecified side or type 0.
        if vagueness and "9" in detail:
            scope = (f"{category}.{detail[: detail.index('9')]}",)
        elif vagueness and "0" in detail[1:]:
            scope = (f"{category}.{detail[: detail.index('0', 1)]}",)
        # A category of "other" diseases is a mixed bag: Raynaud's is no kind of I73.9.
        covers_category = detail == "9" and not category_title.startswith("Other")
        return cls(vagueness, scope, words, covers_category)


@helper
def is_settled_by(lists: Ints, vague: Record, sibling: Record, position: int) -> bool:
    """Both are profiles, and `position` is the sibling's."""
    if not holds_code(lists, vague.scope, position):
        return False
    repeated = 0
    for word in items(lists, vague.words):
        for other in items(lists, sibling.words):
            repeated += word == other
    same_condition = repeated == len(items(lists, vague.words))
    return vague.covers_category or (sibling.vagueness < vague.vagueness and same_condition)
