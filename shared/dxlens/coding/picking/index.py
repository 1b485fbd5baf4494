"""The Alphabetic Index: the entries through which more words lead to another category."""

from collections import defaultdict
from functools import cache, lru_cache
from typing import NamedTuple

from dxlens.coding.code_groups import CATEGORY_LENGTH
from dxlens.coding.details.thesaurus import Words, thesaurus
from dxlens.coding.picking.descriptions import Description, describe_wording
from dxlens.coding.picking.statement import NO_WORDS, Statement
from dxlens.terminology.wordings import Source, head_words, wordings_headed


class Entry(NamedTuple):
    """`manifestation` is the second code that the entry requires, or ""."""

    code: str
    description: Description
    manifestation: str
    residual: bool


class Entries:
    """The entries that say all that a phrase does, or all that its code does, and more."""

    def __init__(self, category: str, phrase: Words, claims: Words) -> None:
        known = thesaurus()
        literal = phrase.difference(*(known.with_implied([word]) - {word} for word in phrase))
        senses = [each - known.adjectives - known.empty for each in (literal, claims)]
        self._given = phrase | claims
        self._entries = list(
            {
                entry: None
                for sense in filter(None, senses)
                for word in sorted(sense)
                for entry in _headed(word)
                if sense <= entry.description.words and entry.code[:CATEGORY_LENGTH] != category
            }
        )
        self.words = NO_WORDS.union(*(entry.description.words for entry in self._entries))
        self.vocabulary = self.words.union(*(known.rivals.get(word, ()) for word in self.words))
        self._matching = lru_cache(maxsize=64)(self._match)

    def matching(self, statement: Statement) -> list[Entry]:
        """Those that the statement supports with words beyond the phrase, the fullest first."""
        return self._matching(statement.within(self.vocabulary)) if self._entries else []

    def _match(self, statement: Statement) -> list[Entry]:
        further = (statement.said | statement.accompanying | statement.causes) - self._given
        further |= statement.phrase & thesaurus().sites - thesaurus().with_implied(self._given)
        if not further:
            return []
        given = statement.said | statement.presuming(self._given)
        found = [
            (len(further & NO_WORDS.union(*entry.description.claims)), entry)
            for entry in self._entries
            if statement.supports(entry.description, given)
            and not statement.contradicts(entry.description)
        ]
        found.sort(key=lambda each: (-each[0], each[1].residual))
        return [entry for gain, entry in found if gain]


@cache
def _headed(word: str) -> list[Entry]:
    return [
        Entry(wording.code, describe_wording(wording), wording.manifestation, wording.residual)
        for written in _spellings().get(word, ())
        for wording in wordings_headed(written)
        if wording.source is Source.INDEX
    ]


@cache
def _spellings() -> dict[str, list[str]]:
    """For each word of the thesaurus, the words of the Index's main terms that come to it."""
    known, spellings = thesaurus(), defaultdict(list)
    for written in head_words():
        for word in known.terms([written])[0].words:
            spellings[word].append(written)
    return dict(spellings)
