"""Finds a rule's own phrases, such as drug names, anywhere in a note."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Generic, TypeVar

import msgspec

from dxlens.coding.details.sentences import NoteText, Sentence
from dxlens.coding.notes import Mention
from dxlens.nlp.fixed_phrases import FixedPhrases
from dxlens.terminology.wording_tables import phrases_in

T = TypeVar("T")


class Match(msgspec.Struct, Generic[T], eq=False):
    """A phrase in a note, from its first token to the one after its last."""

    value: T
    mention: Mention
    text: NoteText
    first: int
    after: int

    @property
    def sentence(self) -> Sentence:
        return self.text.sentence_at(self.first)


class Phrases(Generic[T]):
    """Each key is a cell as the tables write it: `flu {shot|vaccine}; fluzone`.

    Case and plurals make no difference. The longest phrase wins, so one whose value is None hides
    those inside it.
    """

    def __init__(self, cells: Mapping[str, T | None] | Iterable[tuple[str, T | None]]) -> None:
        self._cells = dict(cells)

    def find(self, text: NoteText) -> list[Match[T]]:
        """The phrases in a note, whatever it asserts of them, in order."""
        phrases, values = self._compiled
        return [
            Match(value, text.mention(first, after), text, first, after)
            for number, first, after in phrases.find(text.note.reading.tokens)
            if (value := values[number]) is not None
        ]

    @cached_property
    def _compiled(self) -> tuple[FixedPhrases, list[T | None]]:
        listed = [(text, value) for cell, value in self._cells.items() for text in phrases_in(cell)]
        return FixedPhrases([text for text, _ in listed]), [value for _, value in listed]
