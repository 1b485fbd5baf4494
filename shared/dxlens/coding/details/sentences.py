"""A note as tokens and sentences. A sentence is parsed only when a rule asks for it."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from dxlens.coding.details.clauses import Clause, Word, parse
from dxlens.coding.notes import ASSERTIONS, SECTIONS, Mention, ScoredNote
from dxlens.nlp.reading import Section
from dxlens.nlp.tokenizer import flags as f

if TYPE_CHECKING:
    from dxlens.coding.findings import Finding

# Text with no punctuation is cut at this many tokens, which keeps the work linear.
LONGEST_SENTENCE = 96

_COLUMNS = ("start", "end", "flags")
_FIRST = attrgetter("first")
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
            said: list[Word] = []
            for owner in (*self.clauses, *self.findings):
                said += owner.words  # type: ignore[attr-defined]
            self._words = sorted(said, key=_FIRST)
        return self._words


class NoteText:
    """A note's tokens, sentences and findings."""

    def __init__(self, note: ScoredNote) -> None:
        self.note = note
        self.findings: list[Finding] = []
        tokens = note.reading.tokens
        # Unlike a list, a view makes no object for the many tokens that no rule reads.
        self.starts, self.ends, self.flags = (tokens[name].copy().data for name in _COLUMNS)
        self.assertions = tokens["assertion"].astype(np.uint8).tobytes()
        self._sections = tokens["section"].astype(np.uint8).tobytes()
        self._bounds = _sentence_bounds(tokens["flags"])
        self._sentences: list[Sentence | None] = [None] * (len(self._bounds) - 1)

    def sentence(self, number: int) -> Sentence | None:
        if not 0 <= number < len(self._sentences):
            return None
        return self._sentences[number] or self._new_sentence(number)

    def sentence_at(self, token: int) -> Sentence:
        number = bisect_right(self._bounds, token) - 1
        return self._sentences[number] or self._new_sentence(number)

    def sentence_of(self, mention: Mention) -> Sentence:
        return self.sentence_at(bisect_right(self.ends, mention.start))

    def mention_at(self, start: int, end: int) -> Mention:
        """The words that these characters touch."""
        first = bisect_right(self.ends, start)
        return self.mention(first, max(bisect_left(self.starts, end), first + 1))

    def written(self, first: int, after: int) -> list[str]:
        text, starts, ends = self.note.text, self.starts[first:after], self.ends[first:after]
        return [text[start:end] for start, end in zip(starts, ends)]  # noqa: B905

    def findings_between(self, first: int, after: int) -> list[Finding]:
        low = bisect_left(self.findings, first, key=_FIRST)
        return self.findings[low : bisect_left(self.findings, after, low, key=_FIRST)]

    def section_at(self, token: int) -> Section:
        return SECTIONS[self._sections[token]]

    def mention(self, first: int, after: int) -> Mention:
        """The words from one token up to another, asserted as the first is."""
        assertion, section = ASSERTIONS[self.assertions[first]], SECTIONS[self._sections[first]]
        return Mention(self.note, self.starts[first], self.ends[after - 1], assertion, section)

    def close(self) -> None:
        self.findings, self._sentences = [], []

    def _new_sentence(self, number: int) -> Sentence:
        sentence = Sentence(self, number, self._bounds[number], self._bounds[number + 1])
        self._sentences[number] = sentence
        return sentence


def _sentence_bounds(flags: np.ndarray) -> list[int]:
    ends = [*((flags[1:] & _ENDS_SENTENCE).nonzero()[0] + 1).tolist(), len(flags)]
    bounds = [0]
    for end in ends if len(flags) else ():
        if end - bounds[-1] > LONGEST_SENTENCE:
            bounds += range(bounds[-1] + LONGEST_SENTENCE, end, LONGEST_SENTENCE)
        bounds.append(end)
    return bounds
