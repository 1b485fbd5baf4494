"""Finds a rule's own phrases, such as drug names, anywhere in a note."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from dxlens.terminology.wording_tables import phrases_in
from dxlens.coding.details.sentences import NoteText, Sentence
from dxlens.coding.notes import Mention
from dxlens.nlp.tokenizer.flags import SENTENCE
from dxlens.nlp.tokenizer.tokenizer import tokenize

T = TypeVar("T")


class Match(NamedTuple, Generic[T]):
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
        values, longest = self._tables
        openings = text.hash_set & longest.keys()
        if not openings:
            return []
        hashes, flags = text.hashes, text.flags
        matches, reached = [], 0
        for first in [at for at, word in enumerate(hashes) if word in openings]:
            limit = min(len(hashes), first + longest[hashes[first]]) if first >= reached else 0
            for after in range(limit, first, -1):
                key = tuple(hashes[first:after])
                if key in values and not any(flag & SENTENCE for flag in flags[first + 1 : after]):
                    reached, value = after, values[key]
                    if value is not None:
                        matches.append(Match(value, text.mention(first, after), text, first, after))
                    break
        return matches

    @cached_property
    def _tables(self) -> tuple[dict[tuple[int, ...], T | None], dict[int, int]]:
        """The values by their words' hashes, and the longest phrase that each word starts."""
        listed = [(text, value) for cell, value in self._cells.items() for text in phrases_in(cell)]
        tokens = tokenize(" ".join(text for text, _ in listed))
        ends = np.cumsum([len(text) + 1 for text, _ in listed])
        bounds, hashes = [0, *tokens.starts.searchsorted(ends).tolist()], tokens.hashes.tolist()
        values = {tuple(hashes[bounds[at] : bounds[at + 1]]): v for at, (_, v) in enumerate(listed)}
        return values, {key[0]: len(key) for key in sorted(filter(None, values), key=len)}
