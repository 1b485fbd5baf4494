"""Finds a rule's own phrases, such as drug names, anywhere in a note."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from dxlens.coding.details.sentences import SIEVE, NoteText, Sentence, pair_key
from dxlens.coding.notes import Mention
from dxlens.nlp.tokenizer.flags import SENTENCE
from dxlens.nlp.tokenizer.tokenizer import tokenize
from dxlens.terminology.wording_tables import phrases_in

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


class _Tables(NamedTuple):
    """values: by the hashes of a phrase's words. longest: by the first word of a phrase.

    The sieves set most tokens aside at once: by a phrase's only word, and by its first two.
    """

    values: dict[tuple[int, ...], Any]
    longest: dict[int, int]
    by_word: NDArray[np.bool_]
    by_pair: NDArray[np.bool_]


class Phrases(Generic[T]):
    """Each key is a cell as the tables write it: `flu {shot|vaccine}; fluzone`.

    Case and plurals make no difference. The longest phrase wins, so one whose value is None hides
    those inside it.
    """

    def __init__(self, cells: Mapping[str, T | None] | Iterable[tuple[str, T | None]]) -> None:
        self._cells = dict(cells)

    def find(self, text: NoteText) -> list[Match[T]]:
        """The phrases in a note, whatever it asserts of them, in order."""
        values, longest, by_word, by_pair = self._tables
        hashes, flags = text.hashes, text.flags
        word_keys, pair_keys = text.sieve_keys
        likely = by_word.take(word_keys) | by_pair.take(pair_keys)
        matches, reached = [], 0
        for first in np.flatnonzero(likely).tolist():
            length = longest.get(hashes.item(first), 0) if first >= reached else 0
            following = tuple(hashes[first : first + length].tolist())
            for after in range(first + len(following), first, -1):
                key = following[: after - first]
                if key in values and not any(flag & SENTENCE for flag in flags[first + 1 : after]):
                    reached, value = after, values[key]
                    if value is not None:
                        matches.append(Match(value, text.mention(first, after), text, first, after))
                    break
        return matches

    @cached_property
    def _tables(self) -> _Tables:
        listed = [(text, value) for cell, value in self._cells.items() for text in phrases_in(cell)]
        tokens = tokenize(" ".join(text for text, _ in listed))
        ends = np.cumsum([len(text) + 1 for text, _ in listed])
        bounds, hashes = [0, *tokens.starts.searchsorted(ends).tolist()], tokens.hashes.tolist()
        values = {tuple(hashes[bounds[at] : bounds[at + 1]]): v for at, (_, v) in enumerate(listed)}
        by_word, by_pair = np.zeros((2, SIEVE + 1), np.bool_)
        by_word[[key[0] & SIEVE for key in values if len(key) == 1]] = True
        by_pair[[pair_key(*key[:2]) for key in values if len(key) > 1]] = True
        longest = {key[0]: len(key) for key in sorted(filter(None, values), key=len)}
        return _Tables(values, longest, by_word, by_pair)
