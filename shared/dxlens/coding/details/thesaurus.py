"""Puts a note's words and ICD's into one spelling, so that they can be compared.

A word here is a stem, or a fixed expression such as "type2". `details.tsv` says how clinicians put
ICD's words, on top of the lexicon's `equivalents.tsv`.
"""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from enum import Enum
from functools import cache
from typing import NamedTuple

import msgspec
import Stemmer
from msgspec.structs import replace

from dxlens.coding.code_groups import CodeGroup, group
from dxlens.coding.memo import Memo
from dxlens.terminology.fixed_tables import read_fixed
from dxlens.terminology.tables import read_rows
from dxlens.terminology.wording_tables import phrases_in
from dxlens.terminology.words import words_of

Words = frozenset[str]
NO_WORDS: Words = frozenset()

_NON = "non"
_MOST_WORDS = 1 << 15
# A stemmer would make "peritonitis" the same as "peritoneal".
_DISEASE_ENDINGS = ("itis", "ism")


class Link(Enum):
    """What joins a clause to the one before it."""

    AND = "and"
    WITH = "with"
    WITHOUT = "without"
    DUE_TO = "due"
    NOT_DUE_TO = "unrelated"
    AFTER = "after"
    BUT = "but"


AND, WITH, WITHOUT, DUE_TO, NOT_DUE_TO, AFTER, BUT = Link
_LINKS = {link.value: link for link in Link} | {"or": AND, "before": BUT}


class Term(msgspec.Struct, frozen=True, gc=False):
    """What `length` written words come to. `implied` are the words that they also state.

    stem: that of a word alone. followed_by: the stems with which it starts a longer term.
    """

    words: tuple[str, ...] = ()
    implied: tuple[str, ...] = ()
    link: Link | None = None
    length: int = 1
    stem: str = ""
    followed_by: Container[str] | None = None


class _AnyStem:
    def __contains__(self, stem: object) -> bool:
        return True


_ANY_STEM = _AnyStem()


class LocalMeaning(NamedTuple):
    """For these codes only, saying all of `words` also says `meaning`."""

    codes: CodeGroup
    words: Words
    meaning: Words


class Thesaurus:
    """empty: words of ICD's that a note need not say.

    adjectives: everyday words, which describe a condition only where they describe nothing else.
    digits: the words that tell one finger or toe from the next.
    course: the words for a type, a stage or a turn for the worse, which hold across sentences.
    no_nouns: the adjectives and the empty words. places: the sites and the sides.
    rivals: for a word such as "left", the words that rule it out. on_an_axis: all such words.
    """

    def __init__(self, rows: list[dict[str, str]]) -> None:
        equivalents = read_rows("equivalents.tsv")
        self.fingerprint = repr([rows, equivalents, Stemmer.version()]).encode()
        by_role: dict[str, list[dict[str, str]]] = defaultdict(list)
        for row in rows:
            by_role[row["role"]].append(row)
        self._stemmer = Stemmer.Stemmer("english", 0)
        # "Severe", "several" and "severity" share a stem, so such words are left whole.
        whole = _listed(by_role["adjective"] + by_role["axis"] + by_role["unstemmed"])
        self._unstemmed = {self._stemmer.stemWord(word) for word in whole}
        self._terms: dict[tuple[str, ...], Term] = {}
        self._longest: dict[str, dict[str, int]] = {}
        self._implied: dict[str, tuple[str, ...]] = {}
        self._implying = NO_WORDS
        self.in_capitals: dict[str, Term] = {}
        self._alone = Memo(self._term_alone, _MOST_WORDS)
        self._add_equivalents(
            [*equivalents, *by_role["link"], *by_role["filler"], *by_role["same"]]
        )
        self._add_implications([row for row in by_role["implies"] if not row["codes"]])

        self.empty = self._words_in(by_role["empty"])
        self.sites = self._words_in(by_role["site"])
        self.digits = self._words_in(by_role["digit"])
        self.course = self._words_in(by_role["course"])
        self.normal = self._words_in(by_role["normal"])
        self.sides = frozenset().union(*map(self.words, ("left", "right", "bilateral")))
        self.places = self.sites | self.sides
        self.rivals: dict[str, Words] = defaultdict(frozenset)
        for axis in (self._words_in([row]) for row in by_role["axis"]):
            for word in axis:
                self.rivals[word] |= axis - {word}
        self.rivals = dict(self.rivals)
        self.on_an_axis = frozenset(self.rivals)
        self.adjectives = self._words_in(by_role["adjective"]) | self.on_an_axis
        self.no_nouns = self.adjectives | self.empty
        self.presumed = [(group(r["codes"]), self._words_in([r])) for r in by_role["presumed"]]
        self.local_meanings = [
            LocalMeaning(group(row["codes"]), self.words(phrase), self.words(row["meaning"]))
            for row in by_role["implies"]
            for phrase in (phrases_in(row["words"]) if row["codes"] else ())
        ]

    def terms(self, written: Iterable[str]) -> list[Term]:
        """The terms that these words make, in order. The longest term wins."""
        return self.joined(self.each_alone(written))

    def each_alone(self, written: Iterable[str]) -> list[Term]:
        return list(map(self._alone.__getitem__, written))

    def joined(self, alone: list[Term]) -> list[Term]:
        """Put the longer terms in the place of their words."""
        terms: list[Term] = []
        reached, followed_by = 0, None
        for second, term in enumerate(alone):
            starts_one = followed_by and term.stem in followed_by and second > reached
            if starts_one and (longer := self._longer_term(alone, second - 1)):
                terms += alone[reached : second - 1]
                terms.append(longer)
                reached = second - 1 + longer.length
            followed_by = term.followed_by
        return terms + alone[reached:]

    def _longer_term(self, alone: list[Term], at: int) -> Term | None:
        first, second = alone[at].stem, alone[at + 1].stem
        longest = self._longest.get(first, {}).get(second, 0)
        stems = tuple([term.stem for term in alone[at : at + longest]])
        for length in range(len(stems), 1, -1):
            if term := self._terms.get(stems[:length]):
                return term
        return replace(self._term_of_stem(_NON + second), length=2) if first == _NON else None

    def words(self, text: str) -> Words:
        return self.words_in(words_of(text))

    def words_in(self, written: Iterable[str]) -> Words:
        return frozenset([word for term in self.terms(written) for word in term.words])

    def names_a_site(self, written: Sequence[str]) -> bool:
        """Whether these start with a body part or a side, as after the "both" of "both knees"."""
        said = (word for term in self.terms(written) for word in term.words)
        first = next((word for word in said if word not in self.adjectives), None)
        return first in self.sites or first == "side"

    def only_place(self, words: Words) -> bool:
        """Whether these say where and not what, as "left ring finger" does."""
        return words - self.no_nouns - self.digits <= self.sites

    def implied_by(self, words: Words) -> Words:
        """A heel is part of a foot."""
        return NO_WORDS.union(*map(self._implied.__getitem__, words & self._implying))

    def with_implied(self, words: Iterable[str]) -> Words:
        said = frozenset(words)
        return said if said.isdisjoint(self._implying) else said | self.implied_by(said)

    def with_rivals(self, words: Words) -> Words:
        return words.union(*map(self.rivals.__getitem__, words & self.on_an_axis))

    def opposites(self, said: Iterable[str], denied: Iterable[str]) -> tuple[Words, Words]:
        """ "Not displaced" says "nondisplaced", and that denies "displaced": both further sets."""
        negatives = NO_WORDS
        if _NON in "".join(said):
            negatives = frozenset(w.removeprefix(_NON) for w in said if w.startswith(_NON))
        return frozenset(map(_NON.__add__, denied)), negatives

    def _stem(self, written: str) -> str:
        is_plain = written.isascii() and written.isalnum()
        word = written.lower() if is_plain else "".join(words_of(written))
        # British spelling. Both a note and ICD's text pass through here, so "toe" may change too.
        word = word[:-3].replace("ae", "e").replace("oe", "e") + word[-3:]
        if word.endswith(_DISEASE_ENDINGS):
            return word
        stem = self._stemmer.stemWord(word)
        return word if stem in self._unstemmed and word != f"{stem}s" else stem

    def _term_alone(self, written: str) -> Term:
        return self._term_of_stem(self._stem(written))

    def _term_of_stem(self, stem: str) -> Term:
        stem = sys.intern(stem)
        term = self._terms.get((stem,)) or Term((stem,))
        followed_by = _ANY_STEM if stem == _NON else self._longest.get(stem)
        return Term(term.words, self._implied_by(term.words), term.link, 1, stem, followed_by)

    def _implied_by(self, words: Iterable[str]) -> tuple[str, ...]:
        return tuple(each for word in words for each in self._implied.get(word, ()))

    def _ordered_words(self, text: str) -> tuple[str, ...]:
        return tuple(word for term in self.terms(words_of(text)) for word in term.words)

    def _words_in(self, rows: list[dict[str, str]]) -> Words:
        return frozenset().union(*map(self.words, _listed(rows)))

    def _define(self, phrase: str, term: Term) -> None:
        stems = tuple(map(self._stem, words_of(phrase)))
        if phrase.isupper() and len(stems) == 1:
            self.in_capitals[phrase] = term
            return
        self._terms[stems] = replace(term, length=len(stems))
        if len(stems) > 1:
            longest = self._longest.setdefault(stems[0], {})
            longest[stems[1]] = max(len(stems), longest.get(stems[1], 0))
        self._alone.clear()

    def _add_equivalents(self, rows: list[dict[str, str]]) -> None:
        meanings = {}
        for row in rows:
            for phrase in phrases_in(row["words"]):
                if row["role"] == "filler":
                    self._define(phrase, Term())
                elif row["role"] == "link":
                    self._define(phrase, Term(link=_LINKS.get(row["meaning"], AND)))
                elif row["meaning"]:
                    meanings[phrase] = row["meaning"]
        # A meaning may be put in words that have equivalents themselves, so read them twice.
        for _ in range(2):
            read = {meaning: self._ordered_words(meaning) for meaning in set(meanings.values())}
            for phrase, meaning in meanings.items():
                self._define(phrase, Term(read[meaning]))

    def _add_implications(self, rows: list[dict[str, str]]) -> None:
        direct: dict[str, set[str]] = defaultdict(set)
        expressions = []
        for row in rows:
            meaning = self._ordered_words(row["meaning"])
            for phrase in phrases_in(row["words"]):
                words = self._ordered_words(phrase)
                if len(words) == len(words_of(phrase)) == 1 and not phrase.isupper():
                    direct[words[0]].update(meaning)
                else:
                    expressions.append((phrase, Term(words + meaning)))
        for word, implied in direct.items():
            while further := {each for one in implied for each in direct.get(one, ())} - implied:
                implied |= further
            self._implied[word] = tuple(sorted(implied - {word}))
        self._implying = frozenset(self._implied)
        for phrase, term in expressions:
            self._define(phrase, term)
        self._alone.clear()
        for terms in (self._terms, self.in_capitals):
            for key, term in terms.items():
                terms[key] = replace(term, implied=self._implied_by(term.words))  # type: ignore[index]


def _listed(rows: list[dict[str, str]]) -> list[str]:
    return [phrase for row in rows for phrase in phrases_in(row["words"])]


@cache
def thesaurus() -> Thesaurus:
    return Thesaurus(read_fixed("details*.tsv"))


def trimmed(words: Iterable[str]) -> Words:
    """By way of a set, a frozen one takes no more room than it needs."""
    return frozenset(set(words)) or NO_WORDS


# Memos hold many equal sets of words. This gives them one copy of each.
shared = Memo[Words, Words](lambda words: words, 1 << 15).__getitem__


@cache
def words(text: str) -> Words:
    """The words of a rule's own text, in the thesaurus's spelling."""
    return thesaurus().words(text)
