"""The entries of the Alphabetic Index, and those that lead from a phrase to another category."""

from collections import defaultdict
from functools import cache, lru_cache

from dxlens.coding.code_groups import CATEGORY_LENGTH, CodeGroup
from dxlens.coding.details.thesaurus import Words, thesaurus
from dxlens.coding.picking.descriptions import Description, describe
from dxlens.coding.picking.statement import NO_WORDS, Statement
from dxlens.terminology.wordings import Source, Wording, head_words, wordings_headed


class Entry:
    """required: the words that a note must say. words: all that the entry accounts for.

    Few of the Index's entries ever fit a note, so each is described in full only then.
    """

    __slots__ = ("_description", "required", "wording", "words")

    def __init__(self, wording: Wording) -> None:
        self.wording = wording
        self.required, self.words = _read(wording.head)
        for part in (wording.words, wording.accompanied_by, wording.cause):
            if part:
                required, words = _read(part)
                self.required, self.words = self.required | required, self.words | words
        if wording.optional:
            self.words |= _read(wording.optional)[0]
        self._description: Description | None = None

    @property
    def accompanied_by(self) -> Words:
        return _read(self.wording.accompanied_by)[0]

    @property
    def description(self) -> Description:
        if self._description is None:
            w = self.wording
            needs, accompanied_by, cause = (
                [frozenset([word]) for part in parts for word in _read(part)[0]]
                for parts in ([w.head, w.words], [w.accompanied_by], [w.cause])
            )
            absent, optional = [_read(w.absent)[0]], _read(w.optional)[0]
            self._description = describe(needs, accompanied_by, cause, absent, optional)
        return self._description


def fitting(entries: list[Entry], statement: Statement, given: Words) -> list[Entry]:
    """The entries that a statement supports and does not contradict."""
    known = given | statement.accompanying | statement.causes
    return [
        entry
        for entry in entries
        if entry.required <= known
        and statement.supports(entry.description, given)
        and not statement.contradicts(entry.description)
    ]


def look_up(main_term: str, said: Words, codes: CodeGroup) -> Entry | None:
    """The fullest entry under a main term that these words support, among a group of codes."""
    [head] = thesaurus().words(main_term)
    found = fitting(_headed(head), Statement(said=said), said | {head})
    among = (entry for entry in found if entry.wording.code in codes and len(entry.required) > 1)
    return max(among, key=lambda e: (len(e.required), not e.wording.residual), default=None)


class Leads:
    """The entries of other categories that say all that a phrase does, or its code, and more."""

    def __init__(self, category: str, phrase: Words, claims: Words) -> None:
        known = thesaurus()
        literal = phrase.difference(*(known.with_implied([word]) - {word} for word in phrase))
        senses = {each - known.adjectives - known.empty for each in (literal, claims)}
        self._given = phrase | claims
        found = (
            entry
            for sense in sorted(senses, key=sorted)
            for word in sorted(sense)
            for entry in _headed(word)
            if sense <= entry.words and entry.wording.code[:CATEGORY_LENGTH] != category
        )
        self._entries = list(dict.fromkeys(found))
        self.words = NO_WORDS.union(*(entry.words for entry in self._entries))
        self._vocabulary = known.with_rivals(self.words)
        self._matching = lru_cache(maxsize=64)(self._match)

    def matching(self, statement: Statement) -> list[Entry]:
        """Those that the statement supports with words beyond the phrase, the fullest first."""
        return self._matching(statement.within(self._vocabulary)) if self._entries else []

    def _match(self, statement: Statement) -> list[Entry]:
        further = (statement.said | statement.accompanying | statement.causes) - self._given
        if not further:
            return []
        given = statement.said | statement.presuming(self._given)
        found = [e for e in fitting(self._entries, statement, given) if e.required & further]
        return sorted(found, key=lambda e: (-len(e.required & further), e.wording.residual))


@cache
def _read(written: tuple[str, ...]) -> tuple[Words, Words]:
    """The words of one part of an entry, without and with those that they imply."""
    known = thesaurus()
    words = frozenset(word for term in known.terms(written) for word in term.words) - known.empty
    return words, known.with_implied(words)


@cache
def _headed(word: str) -> list[Entry]:
    return [
        Entry(wording)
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
