"""A note as tokens and sentences. A sentence is parsed only when a rule asks for it."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from dxlens.coding.details.clauses import Clause, Word, parse
from dxlens.coding.notes import ASSERTIONS, SECTIONS, Mention, ScoredNote
from dxlens.nlp.tokenizer import flags as f

if TYPE_CHECKING:
    from dxlens.coding.findings import Finding

# Text with no punctuation is cut at this many tokens, which keeps the work linear.
LONGEST_SENTENCE = 96
SIEVE = 0xFFFF

_ENDS_SENTENCE = f.SENTENCE | f.ITEM
_ENDS_ITEM = f.LINE | f.PARAGRAPH | f.BULLET | f.ITEM


class Sentence:
    """From its first token to the one after its last."""

    __slots__ = ("_clauses", "_words", "after", "findings", "first", "note_text", "number")

    def __init__(self, text: NoteText, number: int, first: int, after: int) -> None:
        self.note_text, self.number, self.first, self.after = text, number, first, after
        self.findings = text.findings_between(first, after)
        self._clauses: list[Clause] | None = None
        self._words: list[Word] | None = None

    @property
    def text(self) -> str:
        text = self.note_text
        return text.note.text[text.starts[self.first] : text.ends[self.after - 1]]

    @property
    def opens_item(self) -> bool:
        """Whether it starts a line, a section or an entry of a list."""
        text, first = self.note_text, self.first
        numbered = self.after - first == 1 and text.flags[first] & f.NUMBER
        return bool(first == 0 or numbered or text.flags[first] & _ENDS_ITEM)

    @property
    def clauses(self) -> list[Clause]:
        if self._clauses is None:
            self._clauses = parse(self)
        return self._clauses

    @property
    def words(self) -> list[Word]:
        """All its words, those of its findings too, in order."""
        if self._words is None:
            said = [word for clause in self.clauses for word in clause.words]
            said += [word for finding in self.findings for word in finding.words]
            self._words = sorted(said, key=attrgetter("first"))
        return self._words


class NoteText:
    """A note's tokens, sentences and findings."""

    def __init__(self, note: ScoredNote) -> None:
        self.note = note
        self.findings: list[Finding] = []
        tokens = note.reading.tokens
        self.starts: list[int] = tokens["start"].tolist()
        self.ends: list[int] = tokens["end"].tolist()
        self.flags: list[int] = tokens["flags"].tolist()
        self.assertions: list[int] = tokens["assertion"].tolist()
        self.hashes = np.ascontiguousarray(tokens["hash"])
        self._sections = tokens["section"]
        self._bounds = _sentence_bounds(tokens["flags"])
        self._sentences: dict[int, Sentence] = {}

    def sentence(self, number: int) -> Sentence | None:
        if not 0 <= number < len(self._bounds) - 1:
            return None
        if number not in self._sentences:
            self._sentences[number] = Sentence(self, number, *self._bounds[number : number + 2])
        return self._sentences[number]

    def sentence_at(self, token: int) -> Sentence:
        sentence = self.sentence(bisect_right(self._bounds, token) - 1)
        assert sentence is not None
        return sentence

    def sentence_of(self, mention: Mention) -> Sentence:
        return self.sentence_at(bisect_right(self.ends, mention.start))

    def mention_at(self, start: int, end: int) -> Mention:
        """The words that these characters touch."""
        first = bisect_right(self.ends, start)
        return self.mention(first, max(bisect_left(self.starts, end), first + 1))

    def written(self, first: int, after: int) -> list[str]:
        text = self.note.text
        bounds = zip(self.starts[first:after], self.ends[first:after], strict=True)
        return [text[start:end] for start, end in bounds]

    def findings_between(self, first: int, after: int) -> list[Finding]:
        low = bisect_left(self._firsts, first)
        return self.findings[low : bisect_left(self._firsts, after, low)]

    def mention(self, first: int, after: int) -> Mention:
        """The words from one token up to another, asserted as the first is."""
        assertion = ASSERTIONS[self.assertions[first]]
        section = SECTIONS[self._sections.item(first)]
        return Mention(self.note, self.starts[first], self.ends[after - 1], assertion, section)

    @cached_property
    def sieve_keys(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """For each token, its key and that of the pair that it starts, as `Phrases` sifts them."""
        pairs = pair_key(self.hashes, np.roll(self.hashes, -1))
        return (self.hashes & SIEVE).astype(np.intp), pairs.astype(np.intp)

    @cached_property
    def _firsts(self) -> list[int]:
        return [finding.first for finding in self.findings]


def pair_key(first: Any, second: Any) -> Any:
    """Of two hashes, or of two arrays of them."""
    return (first ^ second >> 16) & SIEVE


def _sentence_bounds(flags: np.ndarray) -> list[int]:
    ends = [*(np.flatnonzero(flags[1:] & _ENDS_SENTENCE) + 1).tolist(), len(flags)]
    bounds = [0]
    for end in ends if len(flags) else ():
        if end - bounds[-1] > LONGEST_SENTENCE:
            bounds += range(bounds[-1] + LONGEST_SENTENCE, end, LONGEST_SENTENCE)
        bounds.append(end)
    return bounds
