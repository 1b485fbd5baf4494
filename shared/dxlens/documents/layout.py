"""Writes markup's layout as a plain note would, since headings and negation depend on it.

A list item becomes "- item", and a table row "Fever: No; since admission".
"""

import re
from collections.abc import Container, Mapping

_PARAGRAPHS = {"p", "pre", "hr", "blockquote", "section", "table", *(f"h{n}" for n in range(1, 7))}
_LINES = {"div", "ul", "ol", "dl", "dt", "li", "dd", "tr", "caption", "article", "header", "footer"}
# Struck-out text is what the author took back.
_HIDDEN = {"head", "script", "style", "template", "del", "s", "strike"}
_SPACES = re.compile(r"[ \t\r\n]+")


def _after_cell(count: int, cell: str) -> str:
    return " " if cell.endswith(":") else ": " if count == 1 else "; "


def rtf_rows(text: str) -> str:
    """striprtf ends each cell with a bar."""

    def row(line: str) -> str:
        *cells, last = [cell.strip() for cell in line.split("|") if cell.strip()] or [""]
        return (
            "".join(cell + _after_cell(count, cell) for count, cell in enumerate(cells, 1)) + last
        )

    return "\n".join(row(line) if line.endswith("|") else line for line in text.split("\n"))


class HtmlText:
    """Takes HTML's tags and text as events, from lxml's parser or from another format's reader.

    struck: the elements that CSS strikes out, counted from 1.
    """

    def __init__(self, struck: Container[int]) -> None:
        self._struck, self._elements = struck, 0
        self._parts: list[str] = []
        # For each open element, whether its text is hidden.
        self._hidden = [False]
        self._preformatted = self._cells = 0
        self._text_in_cell = False
        # What is due before the next text. An opening, of an item or a cell, outranks line breaks.
        self._breaks = 0
        self._opening = ""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._elements += 1
        self._hidden.append(self._hidden[-1] or tag in _HIDDEN or self._elements in self._struck)
        self._preformatted += tag == "pre"
        self._break_at(tag)
        if tag == "br":
            self._breaks += 1
        elif tag == "li":
            self._opening = "\n- "
        elif tag == "tr":
            self._cells, self._text_in_cell, self._opening = 0, False, "\n" * self._breaks
        elif tag in ("td", "th") and self._text_in_cell:
            self._cells, self._text_in_cell = self._cells + 1, False
            self._parts[-1] = self._parts[-1].rstrip(" ")
            self._opening = _after_cell(self._cells, self._parts[-1])

    def end(self, tag: str) -> None:
        self._hidden.pop()
        self._preformatted -= tag == "pre"
        self._break_at(tag)
        if tag in ("li", "tr"):
            self._breaks, self._opening = 1, ""

    def data(self, text: str) -> None:
        gap = self._opening or "\n" * self._breaks
        if not self._preformatted:
            text = _SPACES.sub(" ", text)
            if gap or not self._parts or self._parts[-1].endswith(" "):
                text = text.lstrip(" ")
        if text and not self._hidden[-1]:
            self._parts.append(gap + text)
            self._breaks, self._opening, self._text_in_cell = 0, "", True

    def add(self, tag: str, text: str) -> None:
        """A whole element that holds only text."""
        self.start(tag, {})
        self.data(text)
        self.end(tag)

    def close(self) -> str:
        return "".join(self._parts).strip()

    def _break_at(self, tag: str) -> None:
        self._breaks = max(self._breaks, 2 if tag in _PARAGRAPHS else tag in _LINES)
