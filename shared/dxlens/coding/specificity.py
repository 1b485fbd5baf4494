"""When one code says all that another does and more, judged from ICD's numbering and titles."""

import re
import sys
from typing import NamedTuple, Self

_VAGUE = re.compile(r"unspecified|uncomplicated|without|\bnos\b")
_QUALIFIER = re.compile(r"\bwithout\b.*")
_SIDE = re.compile(r"\b(?:left|right)\b")
_WORD = re.compile(r"[a-z]+")
_FILLER = {"and", "disease", "disorder", "in", "of", "or", "organism", "part", "site", "type"}


class Specificity(NamedTuple):
    """vagueness: how many things the title leaves open.

    scope: the prefix of the siblings that could settle one of them, if there is one.
    words: what a sibling's title must repeat to be about the same condition.
    """

    code: str
    vagueness: int
    scope: tuple[str, ...]
    words: tuple[str, ...]
    covers_category: bool
    side: str

    @classmethod
    def of(cls, code: str, title: str, category_title: str) -> Self:
        title = title.lower()
        vagueness = len(_VAGUE.findall(title))
        said = _WORD.findall(_VAGUE.sub("", _QUALIFIER.sub("", title)))
        words = tuple({sys.intern(word) for word in said} - _FILLER)
        category, _, detail = code.partition(".")
        scope: tuple[str, ...] = ()
        # ICD numbers an unspecified condition 9, and an unspecified side or type 0.
        if vagueness and "9" in detail:
            scope = (f"{category}.{detail[: detail.index('9')]}",)
        elif vagueness and "0" in detail[1:]:
            scope = (f"{category}.{detail[: detail.index('0', 1)]}",)
        # A category of "other" diseases is a mixed bag: Raynaud's is no kind of I73.9.
        covers_category = detail == "9" and not category_title.startswith("Other")
        side = " ".join(sorted(set(_SIDE.findall(title))))
        return cls(code, vagueness, scope, words, covers_category, side)

    def is_settled_by(self, sibling: "Specificity") -> bool:
        if not sibling.code.startswith(self.scope):
            return False
        same_condition = all(map(sibling.words.__contains__, self.words))
        return self.covers_category or (sibling.vagueness < self.vagueness and same_condition)

    def is_opposite(self, other: "Specificity") -> bool:
        """Whether one is of the left side and the other of the right."""
        return {self.side, other.side} == {"left", "right"}
