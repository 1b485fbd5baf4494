"""The Alphabetic Index: the entries through which more words lead to another category."""

from functools import cache, lru_cache

import numpy as np

from dxlens.coding.code_groups import CodeGroup
from dxlens.coding.details.thesaurus import Words, thesaurus, words
from dxlens.coding.picking.entries import Entry, Selection, entry_table
from dxlens.coding.picking.statement import Statement


class Leads:
    """The entries of other categories that say all that a phrase does, or its code, and more."""

    def __init__(self, category: str, phrase: Words, claims: Words, anywhere: bool) -> None:
        """anywhere: the condition is the same in any part of the body, so its site may be left."""
        known, table = thesaurus(), entry_table()
        literal = phrase.difference(*(known.with_implied([word]) - {word} for word in phrase))
        senses = {each - known.adjectives - known.empty for each in (literal, claims)}
        if anywhere:
            senses.add(literal - known.adjectives - known.empty - known.sites)
        rows = np.concatenate([table.saying(sense) for sense in senses])
        own = table.span_of(category)
        rows = np.unique(rows[(rows < own.start) | (rows >= own.stop)])
        self._entries = table.select(rows)
        self._given = phrase | claims
        self.words = table.words_in(rows)
        self._vocabulary = known.with_rivals(self.words)
        self._matching = lru_cache(maxsize=64)(self._match)

    def matching(self, statement: Statement) -> list[Entry]:
        """Those that the statement supports with words beyond the phrase, the fullest first."""
        return self._matching(statement.within(self._vocabulary)) if self.words else []

    def _match(self, statement: Statement) -> list[Entry]:
        further = (statement.said | statement.accompanying | statement.causes) - self._given
        further -= words("female male")
        if not further:
            return []
        given = statement.said | statement.presuming(self._given)
        found = entry_table().fitting(self._entries, statement, given)
        found = [entry for entry in found if entry.required & further]
        return sorted(found, key=lambda e: (-len(e.required & further), e.wording.residual))


def look_up(main_term: str, said: Words, codes: CodeGroup) -> Entry | None:
    """The fullest entry under a main term that these words support, among a group of codes."""
    given = said | thesaurus().words(main_term)
    found = entry_table().fitting(_under(main_term), Statement(said=said), given)
    among = (entry for entry in found if entry.wording.code in codes and len(entry.required) > 1)
    return max(among, key=lambda e: (len(e.required), not e.wording.residual), default=None)


@cache
def _under(main_term: str) -> Selection:
    return entry_table().select(entry_table().saying(thesaurus().words(main_term)))
