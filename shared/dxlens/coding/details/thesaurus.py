"""Puts a note's words and ICD's into one spelling, so that they can be compared.

A word here is a stem, or a fixed expression such as "type2". `details.tsv` says how clinicians put
ICD's words, on top of the lexicon's `equivalents.tsv`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import cache, lru_cache
from itertools import compress, count, pairwise
from typing import NamedTuple

import msgspec
import Stemmer
from msgspec.structs import replace

from dxlens.coding.code_groups import CodeGroup, group
from dxlens.terminology.fixed_tables import read_fixed
from dxlens.terminology.tables import read_rows
from dxlens.terminology.wording_tables import phrases_in
from dxlens.terminology.words import words_of

Words = frozenset[str]
NO_WORDS: Words = frozenset()

_NON = "non"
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
    """What `length` written words come to. `implied` are the words that they also state."""

    words: tuple[str, ...] = ()
    implied: tuple[str, ...] = ()
    link: Link | None = None
    length: int = 1


class LocalMeaning(NamedTuple):
    """For these codes only, saying all of `words` also says `meaning`."""

    codes: CodeGroup
    words: Words
    meaning: Words


class Thesaurus:
    """empty: words of ICD's that a note need not say.

    adjectives: everyday words, which describe a condition only where they describe nothing else.
    course: the words for a type, a stage or a turn for the worse, which hold across sentences.
    no_nouns: the adjectives and the empty words.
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
        self.stem = lru_cache(maxsize=1 << 16)(self._stem)
        self._terms: dict[tuple[str, ...], Term] = {}
        self._longest: dict[tuple[str, ...], int] = {}
        self._implied: dict[str, tuple[str, ...]] = {}
        self._implying = NO_WORDS
        self.in_capitals: dict[str, Term] = {}
        self._single = lru_cache(maxsize=1 << 16)(self._term_of_stem)
        self._add_equivalents(
            [*equivalents, *by_role["link"], *by_role["filler"], *by_role["same"]]
        )
        self._add_implications([row for row in by_role["implies"] if not row["codes"]])

        self.empty = self._words_in(by_role["empty"])
        self.sites = self._words_in(by_role["site"])
        self.course = self._words_in(by_role["course"])
        self.normal = self._words_in(by_role["normal"])
        self.sides = frozenset().union(*map(self.words, ("left", "right", "bilateral")))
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

    def read(self, stems: Sequence[str]) -> list[Term]:
        """The terms that these stems make, in order. The longest term wins."""
        terms = list(map(self._single, stems))
        openings = [*compress(count(), map(self._longest.__contains__, pairwise(stems)))]
        if _NON in stems:
            openings = sorted({*openings, *(at for at, s in enumerate(stems[:-1]) if s == _NON)})
        reached = merged = 0
        for at in openings:
            if at >= reached and (longer := self._longer_term(stems, at)):
                reached = at + longer.length
                terms[at - merged : reached - merged] = [longer]
                merged += longer.length - 1
        return terms

    def _longer_term(self, stems: Sequence[str], at: int) -> Term | None:
        longest = self._longest.get((stems[at], stems[at + 1]), 0)
        for after in range(min(len(stems), at + longest), at + 1, -1):
            if term := self._terms.get(tuple(stems[at:after])):
                return term
        return replace(self._single(_NON + stems[at + 1]), length=2) if stems[at] == _NON else None

    def terms(self, written: Iterable[str]) -> list[Term]:
        return self.read(list(map(self.stem, written)))

    def words(self, text: str) -> Words:
        return self.words_in(words_of(text))

    def words_in(self, written: Iterable[str]) -> Words:
        return frozenset([word for term in self.terms(written) for word in term.words])

    def names_a_site(self, stems: Sequence[str]) -> bool:
        """Whether these start with a body part or a side, as after the "both" of "both knees"."""
        said = (word for term in self.read(stems) for word in term.words)
        first = next((word for word in said if word not in self.adjectives), None)
        return first in self.sites or first == "side"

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
        word = "".join(words_of(written))
        # British spelling. Both a note and ICD's text pass through here, so "toe" may change too.
        word = word[:-3].replace("ae", "e").replace("oe", "e") + word[-3:]
        if word.endswith(_DISEASE_ENDINGS):
            return word
        stem = self._stemmer.stemWord(word)
        return word if stem in self._unstemmed and word != f"{stem}s" else stem

    def _term_of_stem(self, stem: str) -> Term:
        term = self._terms.get((stem,)) or Term((stem,))
        return replace(term, implied=self._implied_by(term.words))

    def _implied_by(self, words: Iterable[str]) -> tuple[str, ...]:
        return tuple(each for word in words for each in self._implied.get(word, ()))

    def _ordered_words(self, text: str) -> tuple[str, ...]:
        return tuple(word for term in self.terms(words_of(text)) for word in term.words)

    def _words_in(self, rows: list[dict[str, str]]) -> Words:
        return frozenset().union(*map(self.words, _listed(rows)))

    def _define(self, phrase: str, term: Term) -> None:
        stems = tuple(map(self.stem, words_of(phrase)))
        if phrase.isupper() and len(stems) == 1:
            self.in_capitals[phrase] = term
            return
        self._terms[stems] = replace(term, length=len(stems))
        if len(stems) > 1:
            self._longest[stems[:2]] = max(len(stems), self._longest.get(stems[:2], 0))
        self._single.cache_clear()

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
        for terms in (self._terms, self.in_capitals):
            for key, term in terms.items():
                terms[key] = replace(term, implied=self._implied_by(term.words))  # type: ignore[index]


def _listed(rows: list[dict[str, str]]) -> list[str]:
    return [phrase for row in rows for phrase in phrases_in(row["words"])]


@cache
def thesaurus() -> Thesaurus:
    return Thesaurus(read_fixed("details*.tsv"))


@cache
def words(text: str) -> Words:
    """The words of a rule's own text, in the thesaurus's spelling."""
    return thesaurus().words(text)
