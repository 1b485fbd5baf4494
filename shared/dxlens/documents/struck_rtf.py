"""Removes from RTF what its author took back. striprtf would keep it as text."""

import re

from striprtf.striprtf import remove_pict_groups

# Single and double strike-through, and a tracked deletion. A parameter of 0 ends each.
_MARKS = ("strike", "striked", "deleted")
_TOKEN = re.compile(
    r"(?P<text>[^\\{}]+|\\'..|\\u-?\d+ ?)|\\(?P<word>[a-zA-Z]+)(?P<number>-?\d+)? ?|\\.|[{}]",
    re.DOTALL,
)


def without_struck_text(rtf: str) -> str:
    """Control words stay, so lines and cells end where they did."""
    marks: frozenset[str] = frozenset()
    outer_marks: list[frozenset[str]] = []

    def kept(token: re.Match[str]) -> str:
        nonlocal marks
        word = token["word"]
        if token[0] == "{":
            outer_marks.append(marks)
        elif token[0] == "}" and outer_marks:
            marks = outer_marks.pop()
        elif word == "plain":
            marks = frozenset()
        elif word in _MARKS:
            marks = marks - {word} if token["number"] == "0" else marks | {word}
        return "" if marks and token["text"] else token[0]

    # A binary picture can hold braces.
    return _TOKEN.sub(kept, remove_pict_groups(rtf))
