"""The seventh character that says which episode of care an injury is in (I.C.19.a and c)."""

from collections.abc import Collection

from dxlens.coding.details.thesaurus import Words, words
from dxlens.terminology.spelling import stem_of

_FULL_LENGTH = len("S72.001A")
_CHAPTERS = tuple("MSTVWXY")

INITIAL, SUBSEQUENT, SEQUELA = "A", "D", "S"
# For a closed fracture, an open one of type I or II, and an open one of type III.
_FRACTURES = {
    "nonunion": "KMN",
    "malunion": "PQR",
    "delayedhealing": "GHJ",
    "latervisit": "DEF",
}
_INITIAL_FRACTURE = "ABC"


def episode_of(code: str) -> str:
    """A code's seventh character, or "" if that is not an episode of care."""
    has_one = len(code) == _FULL_LENGTH and code.startswith(_CHAPTERS) and code[-1].isalpha()
    return code[-1] if has_one else ""


def without_episode(code: str) -> str:
    return stem_of(code[:-1]) if episode_of(code) else code


def with_episode(stem: str, character: str) -> str:
    """T78.3 and A give T78.3XXA."""
    dotted = stem if "." in stem else f"{stem}."
    return dotted.ljust(_FULL_LENGTH - 1, "X") + character


def episode_for(own: Collection[str], nearby: Collection[str]) -> tuple[str, Words]:
    """The characters that the words call for, the most exact first, and those words.

    `own` is said of the injury itself, and `nearby` in the sentences around it.
    """

    def stated(text: str, among: Collection[str]) -> Words:
        return words(text) if all(word in among for word in words(text)) else frozenset()

    if found := stated("sequela", own):
        return SEQUELA, found
    is_open = stated("open", own) or stated("gustilo", nearby)
    severe = is_open and stated("gustilo3", nearby)
    kind = bool(is_open) + bool(severe)
    if not stated("initial", nearby):
        for text, characters in _FRACTURES.items():
            if found := stated(text, nearby):
                return characters[kind::-1] + SUBSEQUENT, found | is_open | severe
    return (_INITIAL_FRACTURE[kind::-1], is_open | severe) if is_open else ("", frozenset())
