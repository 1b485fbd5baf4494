"""A note as sentences, clauses and words. A sentence is parsed only when a rule asks for it."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from dxlens.coding.details.thesaurus import Link, Term, thesaurus
from dxlens.coding.notes import ASSERTIONS, SECTIONS, Mention, ScoredNote
from dxlens.nlp.reading import Assertion
from dxlens.nlp.tokenizer import flags as f

if TYPE_CHECKING:
    from dxlens.coding.findings import Finding

# Text with no punctuation is cut at this many tokens, which keeps the work linear.
LONGEST_SENTENCE = 96

_ENDS_SENTENCE = f.SENTENCE | f.ITEM
_ENDS_ITEM = f.LINE | f.PARAGRAPH | f.BULLET | f.ITEM
_ENDS_CLAUSE = f.COMMA | f.COLON | f.DASH | f.OPEN | f.CLOSE
_NO_NOUN = ("ed", "ing", "ly", "ED", "ING", "LY")
_SIDE_LETTERS = {"L": "left", "R": "right"}


class Word(msgspec.Struct, eq=False, gc=False):
    """One word that a note says or implies, from its first token to the one after its last.

    noun: the next word of its clause that is no adjective, which is what it may describe.
    """

    stem: str
    first: int
    after: int
    assertion: Assertion
    implied: bool = False
    noun: str | None = None


class Clause:
    """link: what joins it to the clause before. A list keeps the link that opened it.

    words: those that stand outside the phrases of its findings.
    """

    __slots__ = ("findings", "link", "opens_link", "words")

    def __init__(self, link: Link, opens_link: bool = False) -> None:
        self.link, self.opens_link = link, opens_link
        self.words: list[Word] = []
        self.findings: list[Finding] = []


class Sentence:
    def __init__(self, text: NoteText, number: int, first: int, after: int) -> None:
        self.note_text, self.number, self.first, self.after = text, number, first, after

    @property
    def text(self) -> str:
        return self.note_text.mention(self.first, self.after).text

    @cached_property
    def findings(self) -> list[Finding]:
        return self.note_text.findings_between(self.first, self.after)

    @property
    def opens_item(self) -> bool:
        """Whether it starts a line, a section or an entry of a list."""
        text, first = self.note_text, self.first
        numbered = self.after - first == 1 and text.flags[first] & f.NUMBER
        return bool(first == 0 or numbered or text.flags[first] & _ENDS_ITEM)

    @cached_property
    def clauses(self) -> list[Clause]:
        """Parsing also gives each finding its `words`."""
        text, known, clauses = self.note_text, thesaurus(), [Clause(Link.AND)]
        upcoming = iter(self.findings)
        finding, without = next(upcoming, None), False
        run: list[Word] = []
        for first, after, term in self._terms():
            while finding and finding.after <= first:
                finding = next(upcoming, None)
            inside = finding if finding and finding.first < after else None
            punctuated = text.flags[first] & _ENDS_CLAUSE
            if (term.link or punctuated) and not (inside and inside.first < first):
                clauses.append(_next_clause(clauses[-1], None if inside else term.link))
            if punctuated or not term.words or (not inside and text.is_no_noun(after - 1)):
                _note_nouns(run)
                run = []
            # A phrase may hold its own denial, as "migraine without aura" does.
            goes_on = inside and inside.first < first and known.adjectives.isdisjoint(term.words)
            if (punctuated and not goes_on) or term.link not in (None, Link.AND):
                without = term.link is Link.WITHOUT
            without |= bool(inside) and term.words == ("not",)
            assertion = inside.mention.assertion if inside else ASSERTIONS[text.assertions[first]]
            if without and not (inside and inside.first == first):
                assertion = Assertion.NEGATED
            clause = clauses[-1]
            said = [Word(stem, first, after, assertion) for stem in term.words]
            if term.implied:
                said += [Word(stem, first, after, assertion, True) for stem in term.implied]
            run += said
            if not inside:
                clause.words += said
                continue
            inside.words += said
            if inside not in clause.findings:
                clause.findings.append(inside)
        _note_nouns(run)
        clauses = [clause for clause in clauses if clause.words or clause.findings]
        for before, clause in pairwise(clauses):
            # In "without bleeding, severe", the "without" does not reach the adjective.
            if before.link is Link.WITHOUT and _is_only_adjectives(clause):
                for word in clause.words:
                    word.assertion = Assertion.PRESENT
        return clauses

    @cached_property
    def words(self) -> list[Word]:
        """All its words, those of its findings too, in order."""
        said = [word for clause in self.clauses for word in clause.words]
        said += [word for finding in self.findings for word in finding.words]
        return sorted(said, key=lambda word: word.first)

    def _terms(self) -> Iterator[tuple[int, int, Term]]:
        text, known, start = self.note_text, thesaurus(), self.first
        note = text.note.text
        bounds = zip(text.starts[start : self.after], text.ends[start : self.after], strict=True)
        written = [note[begin:end] for begin, end in bounds]
        stems = list(map(known.stem, written))
        for first, after, term in known.read(stems):
            if stems[first] == "both" and not known.names_a_site(stems[after : after + 3]):
                term = Term()
            elif after - first == 1 and text.flags[start + first] & f.CAPITALS:
                letters = written[first]
                if letters in _SIDE_LETTERS and self._stands_for_side(start + first):
                    term = Term((_SIDE_LETTERS[letters],))
                else:
                    term = known.in_capitals.get(letters, term)
            yield start + first, start + after, term

    def _stands_for_side(self, token: int) -> bool:
        """The L of "L knee" does. That of "2 L", "L-4" and "L&D" does not."""
        flags = self.note_text.flags
        counted = token > self.first and flags[token - 1] & f.NUMBER and not flags[token] & f.BREAK
        joined = f.NUMBER | f.SLASH | f.AMPERSAND
        return not counted and not (token + 1 < self.after and flags[token + 1] & joined)


def _next_clause(previous: Clause, link: Link | None) -> Clause:
    if link not in (None, Link.AND):
        return Clause(link, opens_link=True)
    if not (previous.words or previous.findings):
        return Clause(previous.link, previous.opens_link)
    # "With A, B and C" is one list. The assertion kernel decides how far a "without" reaches.
    return Clause(Link.WITH if previous.link is Link.WITH else link or Link.AND)


def _is_only_adjectives(clause: Clause) -> bool:
    adjectives = thesaurus().adjectives
    plain = not (clause.findings or clause.opens_link)
    return plain and all(word.stem in adjectives for word in clause.words)


def _note_nouns(run: list[Word]) -> None:
    """Give each word of an unbroken run the next one that is no adjective."""
    adjectives, noun, following = thesaurus().adjectives, None, None
    for word in reversed(run):
        if following and following.first > word.first and following.stem not in adjectives:
            noun = following.stem
        word.noun = noun
        if not word.implied:
            following = word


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

    def is_no_noun(self, token: int) -> bool:
        """Judged by its ending, as in "abscess drained" and "bleeding briskly"."""
        return self.note.text.endswith(_NO_NOUN, self.starts[token] + 2, self.ends[token])

    def findings_between(self, first: int, after: int) -> list[Finding]:
        low = bisect_left(self._firsts, first)
        return self.findings[low : bisect_left(self._firsts, after, low)]

    def mention(self, first: int, after: int) -> Mention:
        """The words from one token up to another, asserted as the first is."""
        assertion = ASSERTIONS[self.assertions[first]]
        section = SECTIONS[self.note.reading.tokens["section"][first]]
        return Mention(self.note, self.starts[first], self.ends[after - 1], assertion, section)

    @cached_property
    def hashes(self) -> list[int]:
        return self.note.reading.tokens["hash"].tolist()

    @cached_property
    def hash_set(self) -> frozenset[int]:
        return frozenset(self.hashes)

    @cached_property
    def _firsts(self) -> list[int]:
        return [finding.first for finding in self.findings]


def _sentence_bounds(flags: np.ndarray) -> list[int]:
    ends = [*(np.flatnonzero(flags[1:] & _ENDS_SENTENCE) + 1).tolist(), len(flags)]
    bounds = [0]
    for end in ends if len(flags) else ():
        if end - bounds[-1] > LONGEST_SENTENCE:
            bounds += range(bounds[-1] + LONGEST_SENTENCE, end, LONGEST_SENTENCE)
        bounds.append(end)
    return bounds
